package heap

import (
	"os"

	"golang.org/x/sys/unix"
)

// Release lets the system take back the memory of a large buffer whose contents do not matter, until that is next written.
func Release(buffer []byte) {
	whole := len(buffer) - len(buffer)%os.Getpagesize()
	_ = unix.Madvise(buffer[:whole], unix.MADV_DONTNEED) // It refuses a buffer that does not start a page, and changes nothing.
}
