//go:build !linux

package heap

// Release does nothing here. On Linux it gives a buffer's memory back.
func Release([]byte) {}
