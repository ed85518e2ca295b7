package disk

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// BirthOf describes the file at a path, and does not follow a link there.
func BirthOf(path string) (Birth, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return Birth{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	return Birth{Inode: stat.Ino, Owner: int(stat.Uid), Born: time.Unix(stat.Btim.Unix()), Changed: time.Unix(stat.Ctim.Unix())}, nil
}
