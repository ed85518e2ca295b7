package process

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Find describes a living process. One that has ended and was not waited for is not found.
func Find(pid int) (Info, bool) {
	const state, parent, start = 0, 1, 19
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return Info{}, false
	}
	// The fields follow the program's name, which may hold spaces and brackets.
	opening, closing := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[closing+1:]))
	if opening >= closing || len(fields) <= start || fields[state] == "Z" || fields[state] == "X" {
		return Info{}, false
	}
	parentID, err := strconv.Atoi(fields[parent])
	return Info{Parent: parentID, Name: string(stat[opening+1 : closing]), Start: fields[start]}, err == nil
}

func peerOf(socket uintptr) (int, error) {
	peer, err := unix.GetsockoptUcred(int(socket), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Pid), nil
}
