package lossy

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
)

func TestEachLineIsWrittenInOrderOrCounted(t *testing.T) {
	from, to := io.Pipe()
	w := NewWriter(to, 100)
	const lines = 1000
	for i := range lines {
		fmt.Fprintln(w, i) // Nothing reads yet.
	}
	w.Flush(time.Millisecond)
	go func() {
		w.Flush(testkit.Patience)
		fmt.Fprintln(w, lines)
		w.Flush(testkit.Patience)
		_ = to.Close()
	}()
	text, err := io.ReadAll(from)
	testkit.Must(t, err)
	testkit.Contains(t, string(text), "were dropped")
	next := 0
	for line := range strings.Lines(string(text)) {
		dropped := 1
		if _, err := fmt.Sscanf(line, "[%d lines", &dropped); err != nil {
			testkit.Equal(t, line, fmt.Sprintln(next))
		}
		next += dropped
	}
	testkit.Equal(t, next, lines+1)
}
