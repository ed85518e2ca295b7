// Package netfs tells whether a directory is on a network's file system, where SQLite's write-ahead log does not work.
package netfs

// Name returns the kind of network file system that holds a path, such as "NFS". It is "" for a local one, or where that is unknown.
func Name(path string) string { return name(path) }
