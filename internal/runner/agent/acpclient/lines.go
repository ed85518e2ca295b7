package acpclient

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"blaiseboard/internal/runner/agent/quirks"

	"blaiseboard/internal/sys/heap"
)

const (
	// maxLine is the longest line that the library is given. It hangs up at 10 MiB.
	maxLine = 8 << 20
	// maxRawLine is the longest line that is read at all.
	maxRawLine = 128 << 20
	// maxUnhandled stays well under the 1,024 queued notifications at which the library hangs up.
	maxUnhandled = 256
)

// cutMark starts the note that replaces the end of a shortened text. It has a random part, so that a file that quotes
// such a note is not mistaken for a shortened text.
var cutMark = "[cut by the runner " + rand.Text()[:6] + ":"

func wasCut(text string) bool { return strings.Contains(text, cutMark) }

// lineReader stands between the agent's output and the library. It shortens
// lines that are too long, and holds the agent back while updates pile up.
type lineReader struct {
	scanner *bufio.Scanner
	// stray gets the lines that are not messages, since they may explain a failure.
	stray io.Writer
	// open is closed once the connection is set up.
	open      chan struct{}
	unhandled chan struct{}
	drained   chan struct{}
	// taken gets a value once a permission request has been taken in. Nothing more is read until then,
	// since the library would let later updates of the call overtake the request.
	taken        chan struct{}
	awaitsTaking bool
	rest         []byte
	first        sync.Once
	tooLong      atomic.Bool
}

// envelope has the fields that the library sorts a message by.
type envelope struct {
	JSONRPC string            `json:"jsonrpc"`
	ID      *json.RawMessage  `json:"id"`
	Method  string            `json:"method"`
	Error   *acp.RequestError `json:"error"`
}

func newLineReader(from io.Reader, stray io.Writer) *lineReader {
	r := &lineReader{
		scanner: bufio.NewScanner(from), stray: stray,
		open: make(chan struct{}), unhandled: make(chan struct{}, maxUnhandled), drained: make(chan struct{}), taken: make(chan struct{}, 1),
	}
	r.scanner.Buffer(nil, maxRawLine)
	// The usual splitter searches a long line from its start after every read.
	searched := 0
	r.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	return r
}

func (r *lineReader) Read(p []byte) (int, error) {
	<-r.open
	// The library reads into a buffer of 1 MiB for each agent, of which most use a page or two.
	r.first.Do(func() { heap.Release(p) })
	for len(r.rest) == 0 {
		r.awaitTaking()
		if !r.scanner.Scan() {
			r.tooLong.Store(errors.Is(r.scanner.Err(), bufio.ErrTooLong))
			return 0, io.EOF
		}
		whole := withoutEscapes(r.scanner.Bytes())
		line := whole
		for keep := 256 << 10; len(line) > maxLine && keep >= 1<<10; keep /= 16 {
			line = shorten(whole, keep)
		}
		if len(line) > maxLine {
			r.tooLong.Store(true)
			return 0, io.EOF
		}
		if r.admit(line) {
			r.rest = append(bytes.Clone(line), '\n')
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// isNotification reports whether a method is an update, or news of an agent's own making.
func isNotification(method string) bool {
	return method == acp.ClientMethodSessionUpdate || slices.Contains(quirks.NewsMethods(), method)
}

var leadingEscapes = regexp.MustCompile(`^(?:` + escape + `|\s)+`)

// withoutEscapes drops what an agent, or a program that it ran, wrote for a terminal around a message.
func withoutEscapes(line []byte) []byte {
	if len(line) > 0 && line[0] != '{' {
		line = line[len(leadingEscapes.Find(line)):]
	}
	// JSON never holds the escape character itself.
	if at := bytes.IndexByte(line, 0x1b); at > 0 && line[0] == '{' {
		return line[:at]
	}
	return line
}

func (r *lineReader) admit(line []byte) bool {
	var message envelope
	switch {
	case json.Unmarshal(line, &message) != nil:
		_, _ = fmt.Fprintf(r.stray, "%.500s\n", line)
		return false
	case message.ID == nil && isNotification(message.Method):
		select {
		case r.unhandled <- struct{}{}:
			return true
		case <-r.drained:
			return false
		}
	}
	r.awaitsTaking = message.ID != nil && message.Method == acp.ClientMethodSessionRequestPermission
	return message.ID != nil || message.Method == "$/cancel_request"
}

func (r *lineReader) awaitTaking() {
	if r.awaitsTaking {
		r.awaitsTaking = false
		select {
		case <-r.taken:
		case <-r.drained:
		}
	}
}

// requestTaken lets the lines after a permission request be read.
func (r *lineReader) requestTaken() {
	select {
	case r.taken <- struct{}{}:
	default:
	}
}

// handled frees the slot of one update, so that another line can be read.
func (r *lineReader) handled() {
	select {
	case <-r.unhandled:
	default:
	}
}

// drain waits until every update has been handled, by taking every slot.
func (r *lineReader) drain(limit time.Duration) {
	defer close(r.drained)
	deadline := time.After(limit)
	for range maxUnhandled {
		select {
		case r.unhandled <- struct{}{}:
		case <-deadline:
			return
		}
	}
}

func (r *lineReader) failure() error {
	if r.tooLong.Load() {
		return fmt.Errorf("the agent sent a message past the limit of %d MiB, or of %d MiB once its long texts are cut", maxRawLine>>20, maxLine>>20)
	}
	return nil
}

// shorten cuts each string in a line of JSON to about keep bytes, and says so in the string.
func shorten(line []byte, keep int) []byte {
	var out []byte
	for {
		open := bytes.IndexByte(line, '"')
		if open < 0 {
			return append(out, line...)
		}
		out, line = append(out, line[:open+1]...), line[open+1:]
		// The cut falls between characters, and never inside an escape.
		end, cut := 0, 0
		for end < len(line) && line[end] != '"' {
			if end <= keep && line[end]&0xC0 != 0x80 {
				cut = end
			}
			switch {
			case line[end] != '\\':
				end++
			case end+1 < len(line) && line[end+1] == 'u':
				end += len(`\u0000`)
			default:
				end += len(`\n`)
			}
		}
		if end >= len(line) {
			return append(out, line...)
		}
		if end > keep {
			out = fmt.Appendf(append(out, line[:cut]...), `%s %d bytes]"`, cutMark, end-cut)
		} else {
			out = append(out, line[:end+1]...)
		}
		line = line[end+1:]
	}
}
