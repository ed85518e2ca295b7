//go:build !linux && !darwin

package disk

// Network names the network file system that holds a path, such as "NFS". It is "" for a local one, or where that is unknown.
func Network(string) string { return "" }
