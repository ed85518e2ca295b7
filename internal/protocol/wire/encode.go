package wire

import (
	"bytes"
	"encoding/json"
	"time"
	"unicode/utf8"
)

// Time is written with six decimals, in UTC.
type Time struct {
	time.Time
	// Unknown is written as "". It is for a log without times, where an absent
	// time would read as an input that is still queued.
	Unknown bool
}

// IsZero reports whether there is nothing to write.
func (t Time) IsZero() bool { return !t.Unknown && t.Time.IsZero() }

// MarshalJSON writes the time, or null for the zero time.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.Unknown {
		return []byte(`""`), nil
	}
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.UTC().AppendFormat(make([]byte, 0, 29), `"2006-01-02T15:04:05.000000Z"`), nil
}

// Optional tells an absent field from a null one.
type Optional[T any] struct {
	Given bool
	Value *T
}

// Given returns a field that is present. A nil value is written as null.
func Given[T any](value *T) Optional[T] { return Optional[T]{Given: true, Value: value} }

// MarshalJSON writes the value, or null.
func (o Optional[T]) MarshalJSON() ([]byte, error) { return json.Marshal(o.Value) }

// UnmarshalJSON reads a value, or null.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	o.Given = true
	return json.Unmarshal(data, &o.Value)
}

// Encode writes a value on one line, leaving <, > and & as they are.
func Encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	line := bytes.TrimSuffix(out.Bytes(), []byte("\n"))
	if !utf8.Valid(line) {
		line = bytes.ToValidUTF8(line, []byte("\uFFFD")) // Raw JSON from an agent is copied as it came.
	}
	return line, err
}
