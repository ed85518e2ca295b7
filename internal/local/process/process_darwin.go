package process

import (
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// Find describes a living process. One that has ended and was not waited for is not found.
func Find(pid int) (Info, bool) {
	const zombie = 5
	if pid <= 0 {
		return Info{}, false
	}
	found, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || found.Proc.P_stat == zombie {
		return Info{}, false
	}
	born := time.Unix(found.Proc.P_starttime.Unix())
	name := unix.ByteSliceToString(found.Proc.P_comm[:])
	return Info{Parent: int(found.Eproc.Ppid), Name: name, Start: strconv.FormatInt(born.UnixMicro(), 10), Born: born}, true
}

func peerOf(socket uintptr) (int, error) {
	return unix.GetsockoptInt(int(socket), unix.SOL_LOCAL, unix.LOCAL_PEERPID)
}
