package disk

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// BirthOf describes the file at a path, and does not follow a link there.
func BirthOf(path string) (Birth, error) {
	var stat unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &stat); err != nil {
		return Birth{}, &fs.PathError{Op: "statx", Path: path, Err: err}
	}
	changed := time.Unix(stat.Ctime.Sec, int64(stat.Ctime.Nsec))
	file := Birth{Inode: stat.Ino, Owner: int(stat.Uid), Born: changed, Changed: changed}
	if stat.Mask&unix.STATX_BTIME != 0 {
		file.Born = time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
	}
	return file, nil
}
