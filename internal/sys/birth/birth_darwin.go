package birth

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// Of describes the file at a path, and does not follow a link there.
func Of(path string) (File, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return File{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	return File{Inode: stat.Ino, Owner: int(stat.Uid), Born: time.Unix(stat.Btim.Unix()), Changed: time.Unix(stat.Ctim.Unix())}, nil
}
