package logfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/jsonsplit"
)

// readStream reads a saved SSE stream. An editor may have added or removed
// blank lines, so a frame ends where its JSON does.
func (f *file) readStream() error {
	var data []byte
	name, start := "", 0
	finish := func() error {
		raw := data
		data = data[:0]
		switch {
		case len(raw) == 0 || name == "ping" && !gjson.GetBytes(raw, "id").Exists():
		case gjson.GetBytes(raw, "type").Str == "error":
			f.warn(start, "the stream reported an error: "+gjson.GetBytes(raw, "error.message").Str)
		default:
			return f.takeValue(bytes.TrimSpace(raw), start, false)
		}
		return nil
	}
	for {
		number := f.in.LineNumber()
		line, err := f.in.Line()
		if errors.Is(err, io.EOF) {
			if cutShort(data) {
				f.warn(start, "skipped the last frame, which is cut short")
				return nil
			}
			return finish()
		}
		if err != nil {
			return &lineError{number, err}
		}
		field, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte{':'})
		isData, isName := bytes.EqualFold(field, []byte("data")), bytes.EqualFold(field, []byte("event"))
		if isName || isData && len(data) > 0 && bytes.HasSuffix(data, []byte("}\n")) && bytes.HasPrefix(bytes.TrimSpace(value), []byte("{")) {
			if err := finish(); err != nil {
				return err
			}
			name = ""
		}
		switch {
		case isName:
			name = string(bytes.TrimSpace(value))
		case isData && len(data)+len(value) > jsonsplit.Limit:
			return &lineError{start, fmt.Errorf("an event is %w", jsonsplit.ErrTooLarge)}
		case isData:
			if len(data) == 0 {
				start = number
			}
			data = append(append(data, value...), '\n')
		case bytes.HasPrefix(field, []byte("{")):
			return &lineError{number, errors.New(`a line of a stream has lost its "data:"`)}
		}
	}
}

// cutShort reports whether JSON ends before its brackets close.
func cutShort(data []byte) bool {
	_, err := jsonsplit.NewReader(bytes.NewReader(data), len(data)+1).Value()
	return len(data) > 0 && errors.Is(err, jsonsplit.ErrCutShort)
}
