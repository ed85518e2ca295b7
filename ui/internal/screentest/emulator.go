package screentest

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// paintEvery is how often Bubble Tea writes to the terminal.
const paintEvery = time.Second / 60

// Emulator draws a stage's frames on an emulated terminal as Bubble Tea does: only the
// newest frame, 60 times a second (the board paints more often), with each line cut to the width and unchanged ones skipped.
type Emulator struct {
	terminal *vt.Emulator
	// next is the frame that waits to be drawn, and since is when it was made.
	next, drawn   []string
	since         time.Time
	width, height int
}

// NewEmulator returns a terminal that can serve one stage after another.
func NewEmulator(tb testing.TB) *Emulator {
	e := &Emulator{terminal: vt.NewEmulator(1, 1)}
	_, _ = e.terminal.WriteString(ansi.SetModeAltScreenSaveCursor)
	go func() { _, _ = io.Copy(io.Discard, e.terminal) }() // Its replies would block it.
	tb.Cleanup(func() { _ = e.terminal.InputPipe().(io.Closer).Close() })
	return e
}

// Attach has look read the terminal's rows each time that they are drawn.
func (e *Emulator) Attach(s *Stage, look func(rows []string)) {
	e.next, e.drawn = nil, nil
	s.OnFrame = func() {
		if s.now.Truncate(paintEvery).After(e.since) && !slices.Equal(e.next, e.drawn) {
			look(e.draw())
		}
		e.next, e.since = nil, s.now
		for _, line := range s.Root.View() {
			e.next = append(e.next, line.String())
		}
		if e.width != s.width || e.height != s.height {
			e.width, e.height, e.drawn = s.width, s.height, nil
		}
	}
}

func (e *Emulator) draw() []string {
	var out strings.Builder
	if e.drawn == nil {
		e.terminal.Resize(e.width, e.height)
		out.WriteString(ansi.EraseEntireScreen)
	}
	out.WriteString(ansi.CursorHomePosition)
	for i, line := range e.next {
		if i > 0 {
			out.WriteString("\r\n")
		}
		if i < len(e.drawn) && e.drawn[i] == line {
			continue
		}
		out.WriteString(ansi.Truncate(line, e.width, ""))
		if ansi.StringWidth(line) < e.width {
			out.WriteString(ansi.EraseLineRight)
		}
	}
	e.drawn = e.next
	_, _ = e.terminal.WriteString(out.String())
	return strings.Split(e.terminal.String(), "\n")
}
