package projectdir

import "golang.org/x/sys/unix"

func identityOf(path string) identity {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil || info.Btim.Sec <= 0 {
		return identity{}
	}
	return identity{Inode: info.Ino, Born: info.Btim.Nano()}
}
