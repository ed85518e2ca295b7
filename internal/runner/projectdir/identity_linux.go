package projectdir

import (
	"time"

	"golang.org/x/sys/unix"
)

func identityOf(path string) identity {
	var info unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &info) != nil || info.Mask&unix.STATX_BTIME == 0 {
		return identity{}
	}
	return identity{Inode: info.Ino, Born: time.Unix(info.Btime.Sec, int64(info.Btime.Nsec)).UnixNano()}
}
