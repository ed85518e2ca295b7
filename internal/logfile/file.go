package logfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"blaiseboard/internal/jsonsplit"
	"blaiseboard/internal/plain"
	"blaiseboard/internal/recording"
	"blaiseboard/model"
)

// maxPlainBytes bounds a plain-word page, which is read whole.
const maxPlainBytes = 256 << 20

// file is one file being read.
type file struct {
	reader *Reader
	path   string
	in     *jsonsplit.Reader
	item   Item
	order  order
	events int
	// named is set once a session object has come, and object holds one whose events have not.
	named  bool
	object *model.Object
}

var (
	jsonLine   = regexp.MustCompile(`^\s*(\{\s*("|\}|$)|\[\s*(\{|\]|$))`)
	streamLine = regexp.MustCompile(`(?i)^\s*(data:\s*\{|event:\s*\S+\s*$|:\s*(connected|keepalive)\s*$)`)

	savedEvent  = &recording.Line{Kind: recording.Event}
	savedObject = &recording.Line{Kind: recording.Object}
)

func (f *file) read(content io.Reader) error {
	text, err := asText(content)
	if err != nil {
		return err
	}
	f.in = jsonsplit.NewReader(text, 4*sampleBytes)
	sample := f.in.Ahead(sampleBytes)
	sample = sample[:min(len(sample), sampleBytes)]
	if bytes.Count(sample[:min(len(sample), 1024)], []byte{0}) > 8 {
		return fmt.Errorf("%w: it is not text", ErrNoEvents)
	}
	// A lesson may show JSON before its first log, and JSON never holds a numbered line.
	read, skip, offset := f.readPlain, -1, 0
	for line := range bytes.Lines(sample) {
		head := line[:min(len(line), 256)]
		switch {
		case bytes.ContainsAny(head[:min(len(head), 16)], "0123456789") && plain.StartsLikeEvent(string(head)):
			return f.readPlain()
		case skip < 0 && jsonLine.Match(head):
			read, skip = f.readJSON, offset
		case skip < 0 && streamLine.Match(head):
			read, skip = f.readStream, offset
		}
		offset += len(line)
	}
	f.in.Skip(max(skip, 0))
	return read()
}

func (f *file) warn(line int, text string) {
	f.reader.Warn(fmt.Sprintf("%s:%d: %s", f.path, line, text))
}

func (f *file) key() model.SessionKey {
	if f.item.Key.ID == "" {
		f.item.Key.ID = f.reader.sessionID(f.path)
	}
	return f.item.Key
}

func (f *file) emitEvent(e model.Event) {
	f.events++
	if f.key(); f.object != nil {
		f.emitObject()
	}
	f.item.Line, f.item.Event = savedEvent, e
	f.reader.Each(&f.item)
}

// takeObject names the events that follow it, or describes those before it.
func (f *file) takeObject(o model.Object) {
	f.order.flush(f.emitEvent)
	describes := f.events > 0 && (!f.named || o.ID == f.item.Key.ID)
	if f.object, f.named = &o, true; describes {
		f.emitObject()
	} else {
		f.item.Key.ID = o.ID
	}
}

func (f *file) emitObject() {
	f.object.ID = f.key().ID
	f.reader.Each(&Item{Key: f.key(), Line: savedObject, Object: *f.object})
	f.object = nil
}

func (f *file) readPlain() error {
	var page []byte
	for {
		number := f.in.LineNumber()
		line, err := f.in.Line()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return &lineError{number, err}
		}
		if page = append(append(page, line...), '\n'); len(page) > maxPlainBytes {
			return fmt.Errorf("larger than the limit of %d MiB for plain words", maxPlainBytes>>20)
		}
	}
	if !utf8.Valid(page) {
		page, _ = charmap.Windows1252.NewDecoder().Bytes(page)
	}
	logs, err := plain.Parse(string(page))
	if bad := new(plain.Error); errors.As(err, &bad) {
		return &lineError{bad.Line, errors.New(bad.Cause)}
	}
	name := f.key().ID
	for i, log := range logs {
		if len(logs) > 1 {
			f.item.Key.ID = fmt.Sprintf("%s#%d", name, i+1)
		}
		f.object = &model.Object{Title: log.Title}
		for _, e := range log.Events {
			f.emitEvent(e)
		}
	}
	return err
}
