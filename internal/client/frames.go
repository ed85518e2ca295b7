package client

import (
	"bytes"
	"io"
	"slices"

	"github.com/r3labs/sse/v2"

	"blaiseboard/internal/protocol/jsonsplit"
	"blaiseboard/internal/protocol/wire"
)

const (
	smallBuffer = 2 << 10
	busyBuffer  = 64 << 10
	// largeFrame is the most that the library is given. Its buffer never
	// shrinks, so each stream would keep room for the largest event it has had.
	largeFrame = 16 << 10
)

// frames reads a stream's frames with the SSE library's reader. The library's client
// would add two goroutines to each stream, and several copies to each frame.
type frames struct {
	whole  *frameReader
	parser *sse.EventStreamReader
}

// frame is the two fields that the protocol uses. They are good until the next frame is read.
type frame struct{ name, data []byte }

func newFrames(body io.Reader) *frames {
	f := &frames{whole: &frameReader{source: body}}
	f.restart()
	return f
}

func (f *frames) restart() { f.parser = sse.NewEventStreamReader(f.whole, 2*largeFrame) }

// next returns io.EOF at a clean end.
func (f *frames) next() (frame, error) {
	lines, err := f.parser.ReadEvent()
	if err == nil {
		return fieldsOf(lines), nil
	}
	if large := f.whole.takeLarge(); large != nil {
		f.restart()
		return fieldsOf(large), nil
	}
	return frame{}, err
}

// fieldsOf copies nothing, unless the data is spread over several lines.
func fieldsOf(lines []byte) (f frame) {
	for line := range bytes.SplitSeq(lines, []byte("\n")) {
		name, value, _ := bytes.Cut(line, []byte(":"))
		value = slices.Clip(bytes.TrimPrefix(value, []byte(" ")))
		switch {
		case string(name) == "event":
			f.name = value
		case string(name) != "data":
		case len(f.data) == 0:
			f.data = value
		default:
			f.data = append(append(f.data, '\n'), value...)
		}
	}
	return f
}

// frameReader hands the SSE library one whole frame for each Read. Left to
// itself the library rescans its whole buffer for every frame, ends the stream
// on one that is too large, and delivers one that was cut short.
//
// Read reports the end at a large frame, and goes on once takeLarge has taken it.
type frameReader struct {
	source io.Reader
	buf    []byte
	// The frame being gathered starts at buf[start], and has no end before buf[scanned].
	start, scanned int
	ready          []byte
	// oversized is the start of a frame that is being thrown away.
	oversized []byte
	afterCR   bool
	busy      bool
	err       error
}

func (f *frameReader) Read(p []byte) (int, error) {
	for len(f.ready) == 0 {
		if f.cut() {
			continue
		}
		if f.err != nil {
			return 0, f.err
		}
		f.fill()
	}
	if len(f.ready) > largeFrame {
		return 0, io.EOF
	}
	n := copy(p, f.ready)
	f.ready = f.ready[n:]
	return n, nil
}

// takeLarge returns the frame at which Read stopped, or nil. It is good until the next Read.
func (f *frameReader) takeLarge() []byte {
	if len(f.ready) <= largeFrame {
		return nil
	}
	large := f.ready
	f.ready = nil
	return large
}

// cut moves past the next whole frame, if there is one.
func (f *frameReader) cut() bool {
	i := bytes.Index(f.buf[f.scanned:], []byte("\n\n"))
	if i < 0 {
		f.scanned = max(f.start, len(f.buf)-1)
		if f.oversized == nil && len(f.buf)-f.start > jsonsplit.Limit {
			f.oversized = bytes.Clone(f.buf[f.start:][:1024])
		}
		if f.oversized != nil {
			f.start = f.scanned
		}
		return false
	}
	end := f.scanned + i + 2
	frame := bytes.TrimPrefix(bytes.TrimLeft(f.buf[f.start:end], "\n"), []byte("\ufeff"))
	f.start, f.scanned = end, end
	if f.oversized == nil && len(frame) > jsonsplit.Limit {
		f.oversized = frame
	}
	if f.oversized != nil {
		_, head, _ := bytes.Cut(f.oversized, []byte("data:"))
		stand := wire.StandIn(bytes.TrimPrefix(head, []byte(" ")), jsonsplit.ErrTooLarge)
		frame, f.oversized = slices.Concat([]byte("data: "), stand.Raw, []byte("\n\n")), nil
	}
	if bytes.Contains(frame, []byte("data")) {
		f.ready = frame
	}
	return true
}

// fill reads more. The buffer is small while the stream is quiet, as there may be thousands.
func (f *frameReader) fill() {
	rest := f.buf[f.start:]
	size := smallBuffer
	if f.busy {
		size = busyBuffer
	}
	switch {
	case len(rest) > cap(f.buf)/2 && cap(f.buf) <= jsonsplit.Limit:
		f.buf = append(make([]byte, 0, min(4*cap(f.buf), jsonsplit.Limit+1<<20)), rest...)
	case cap(f.buf) < size || cap(f.buf) > size && len(rest) <= size/2:
		f.buf = append(make([]byte, 0, size), rest...)
	case f.start > 0:
		f.buf = f.buf[:copy(f.buf, rest)]
	}
	f.start, f.scanned = 0, f.scanned-f.start
	room := f.buf[len(f.buf):cap(f.buf)]
	var n int
	n, f.err = f.source.Read(room)
	f.busy = n >= smallBuffer || n == len(room)
	f.buf = f.buf[:len(f.buf)+f.plainNewlines(room[:n])]
}

// plainNewlines rewrites CRLF and CR as LF in place, and returns the new length.
func (f *frameReader) plainNewlines(data []byte) int {
	if !f.afterCR && bytes.IndexByte(data, '\r') < 0 {
		return len(data)
	}
	n := 0
	for _, c := range data {
		skip := f.afterCR && c == '\n'
		if f.afterCR = c == '\r'; f.afterCR {
			c = '\n'
		}
		if !skip {
			data[n] = c
			n++
		}
	}
	return n
}
