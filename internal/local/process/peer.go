package process

import (
	"cmp"
	"syscall"
)

// Peer returns the process at the other end of a Unix socket, as the kernel recorded it.
func Peer(conn syscall.Conn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	closed := raw.Control(func(socket uintptr) { pid, err = peerOf(socket) })
	return pid, cmp.Or(closed, err)
}
