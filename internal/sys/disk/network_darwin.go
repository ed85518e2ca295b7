package disk

import "golang.org/x/sys/unix"

// Network names the network file system that holds a path, such as "NFS". It is "" for a local one, or where that is unknown.
func Network(path string) string {
	var fs unix.Statfs_t
	if unix.Statfs(path, &fs) != nil || fs.Flags&unix.MNT_LOCAL != 0 {
		return ""
	}
	return unix.ByteSliceToString(fs.Fstypename[:])
}
