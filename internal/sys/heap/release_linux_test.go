package heap

import (
	"bytes"
	"os"
	"testing"

	"blaiseboard/internal/testkit"
)

func TestReleaseTakesWholePagesAndNothingBeyond(t *testing.T) {
	page := os.Getpagesize()
	buffer := bytes.Repeat([]byte{1}, 1<<20)
	Release(buffer[1 : 4*page])
	testkit.Equal(t, bytes.Count(buffer, []byte{0}), 0)
	Release(buffer[:2*page+1])
	testkit.Equal(t, bytes.IndexByte(buffer, 1), 2*page)
}
