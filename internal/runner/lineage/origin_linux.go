package lineage

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// OriginOf finds the process that holds the client's end of a TCP connection.
func OriginOf(client, server netip.AddrPort) Origin {
	tagged, others := processes()
	if len(tagged) == 0 {
		return Other
	}
	socket, found := findSocket(client, server)
	switch {
	case !found && !client.Addr().Unmap().IsLoopback():
		return Other
	case !found || socket == closedSocket:
		return Hidden // It sent its request and hung up.
	}
	unreadable := false
	for _, pid := range tagged {
		held, err := holds(pid, socket)
		if held {
			return Tagged
		}
		unreadable = unreadable || errors.Is(err, fs.ErrPermission)
	}
	// A process can close its descriptors to view. Then only an untagged holder shows that it is not the one.
	heldBy := func(pid int) bool { held, _ := holds(pid, socket); return held }
	if unreadable && !slices.ContainsFunc(others, heldBy) {
		return Hidden
	}
	return Other
}

// processes lists this user's, newest first.
func processes() (tagged, others []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range slices.Backward(entries) {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		switch limit, ours := limitOf(pid); {
		case ours && isTagged(limit):
			tagged = append(tagged, pid)
		case ours:
			others = append(others, pid)
		}
	}
	return tagged, others
}

const closedSocket = "socket:[0]"

// findSocket returns the socket as a descriptor's link names it.
func findSocket(from, to netip.AddrPort) (string, bool) {
	near, far := from.Addr().Unmap(), to.Addr().Unmap()
	if near.Is4() {
		if socket, found := searchTable("/proc/net/tcp", inTable(near, from.Port()), inTable(far, to.Port())); found {
			return socket, true
		}
	}
	// A socket of IPv6 can speak to an address of IPv4.
	return searchTable("/proc/net/tcp6", inTable(netip.AddrFrom16(near.As16()), from.Port()), inTable(netip.AddrFrom16(far.As16()), to.Port()))
}

// inTable writes an address as the kernel's tables do: as words in the machine's own byte order.
func inTable(address netip.Addr, port uint16) string {
	var text strings.Builder
	for word := range slices.Chunk(address.AsSlice(), 4) {
		fmt.Fprintf(&text, "%08X", binary.NativeEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X", text.String(), port)
}

// searchTable reads twice, since a table that changes while it is read can skip a line.
func searchTable(path, local, remote string) (string, bool) {
	for range 2 {
		if socket, found := readTable(path, " "+local+" "+remote+" "); found {
			return socket, true
		}
	}
	return "", false
}

func readTable(path, ends string) (string, bool) {
	const inodeColumn = 9
	table, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer table.Close()
	for lines := bufio.NewScanner(table); lines.Scan(); {
		if !strings.Contains(lines.Text(), ends) {
			continue
		}
		if columns := strings.Fields(lines.Text()); len(columns) > inodeColumn {
			return "socket:[" + columns[inodeColumn] + "]", true
		}
	}
	return "", false
}

func holds(pid int, socket string) (bool, error) {
	dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
	descriptors, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrPermission) && isZombie(pid) {
		return false, nil
	}
	for _, descriptor := range descriptors {
		target, linkErr := os.Readlink(dir + descriptor.Name())
		if target == socket {
			return true, nil
		}
		if errors.Is(linkErr, fs.ErrPermission) {
			return false, linkErr
		}
	}
	return false, err
}

func isZombie(pid int) bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	return strings.Contains(string(status), "\nState:\tZ") && strings.Contains(string(status), "\nThreads:\t1\n")
}
