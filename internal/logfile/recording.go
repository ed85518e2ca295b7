package logfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"blaiseboard/internal/recording"
	"blaiseboard/model"
)

// readRecording reads our own format. A torn line is what a kill leaves, so it
// may stand at the end of a run, and nowhere else.
func (f *file) readRecording() error {
	f.order.flush(f.emitEvent)
	var torn *lineError
	for {
		number := f.in.LineNumber()
		data, err := f.in.Line()
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return &lineError{number, err}
		}
		if data = bytes.TrimSpace(data); !atEnd && (len(data) == 0 || bytes.HasPrefix(data, []byte("```"))) {
			continue
		}
		line, err := recording.Parse(data)
		if torn != nil && !atEnd && line.Kind != recording.Start {
			return torn
		}
		if torn != nil {
			f.warn(torn.line, "skipped a torn last line")
		}
		switch torn = nil; {
		case atEnd:
			return nil
		case errors.Is(err, recording.ErrVersion):
			return &lineError{number, err}
		case err != nil:
			torn = &lineError{number, err}
		case line.Kind == recording.Lost:
			f.warn(number, "lines before this one were lost: the disk was full")
		default:
			if err := f.takeRecorded(&line); err != nil {
				return &lineError{number, err}
			}
		}
	}
}

func (f *file) takeRecorded(line *recording.Line) (err error) {
	item := Item{Key: model.SessionKey{Source: line.Source, ID: line.Session}, Line: line}
	switch line.Kind {
	case recording.Event, recording.History:
		f.events++
		item.Event, err = model.Decode(line.Event)
	case recording.Object:
		item.Object, err = model.DecodeObject(line.Object)
	case recording.Start:
		return nil
	default:
	}
	if err == nil && (line.Session == "" || line.At.IsZero()) {
		err = errors.New(`it lacks "session" or "at"`)
	}
	if err != nil {
		return fmt.Errorf("a broken %s line: %w", line.Kind, err)
	}
	f.reader.Each(&item)
	return nil
}
