//go:build unix

package ui

import (
	"errors"
	"os"
	"regexp"
	"time"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	escape = 0x1b
	// escapeWait is how long an Esc may be the start of a sequence, and sequenceWait how long the rest of one may take.
	escapeWait, sequenceWait = 100 * time.Millisecond, time.Second
	// longestSequence is the room that a read leaves for the end of one.
	longestSequence = 32
)

var (
	// unfinished matches the start of a control sequence, or of an old mouse report, at the end of the input.
	unfinished  = regexp.MustCompile(`\x1b\[(?:[0-?]*|M[^\x1b]{0,2})$`)
	halfAReport = regexp.MustCompile(`\x1b\[<[\d;]*$`)
)

// wholeInput is a terminal whose reads never end inside an escape sequence or a character. Bubble Tea takes the
// halves of one for typing, so a mouse report that is cut in two would land in a message.
type wholeInput struct {
	*os.File
	// pressEsc delivers an Esc that turned out to be a key. With the next key behind it, it would read as Alt.
	pressEsc func()
}

// openInput returns the keyboard, which is not stdin where a log is piped in.
func openInput(pressEsc func()) (file *os.File, input tea.ProgramOption, err error) {
	file = os.Stdin
	if !term.IsTerminal(int(file.Fd())) {
		file, err = os.Open("/dev/tty")
	}
	return file, tea.WithInput(&wholeInput{file, pressEsc}), err
}

// Read holds nothing back for a later call, since that is only made when the terminal has more.
func (in *wholeInput) Read(p []byte) (int, error) {
	if len(p) <= longestSequence {
		return in.File.Read(p)
	}
	n, err := in.File.Read(p[:len(p)-longestSequence])
	loneEsc := n == 1 && p[0] == escape
	for err == nil && n < len(p) && in.moreWithin(waitAfter(p[:n])) {
		var read int
		read, err = in.File.Read(p[n : n+1])
		n += read
		if loneEsc && n == 2 && p[1] != '[' && p[1] != 'O' {
			in.pressEsc()
			p[0], n = p[1], 1
			loneEsc = p[0] == escape
		}
	}
	return len(halfAReport.ReplaceAll(p[:n], nil)), err
}

// waitAfter says how long to wait for the end of some input, or 0 where it is whole.
func waitAfter(input []byte) time.Duration {
	end := input[max(0, len(input)-longestSequence):]
	last := len(end) - 1
	switch {
	case last < 0:
		return 0
	case end[last] == escape, last > 0 && end[last-1] == escape && end[last] == 'O':
		return escapeWait
	case unfinished.Match(end):
		return sequenceWait
	}
	for last > 0 && !utf8.RuneStart(end[last]) {
		last--
	}
	if !utf8.FullRune(end[last:]) {
		return sequenceWait
	}
	return 0
}

func (in *wholeInput) moreWithin(wait time.Duration) bool {
	fd := int(in.Fd())
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); {
		// Poll does not work on a terminal of macOS.
		var readable unix.FdSet
		readable.Set(fd)
		left := unix.NsecToTimeval(max(0, time.Until(deadline)).Nanoseconds())
		if ready, err := unix.Select(fd+1, &readable, nil, nil, &left); !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
	return false
}
