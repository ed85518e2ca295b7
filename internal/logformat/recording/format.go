// Package recording writes and parses the lines of a recording: what reached
// the board, in the order and at the times that it came.
package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/history/eventlog"
	"blaiseboard/model"
)

// Format and Version head every run of a recording.
const (
	Format  = "blaiseboard-recording"
	Version = 1
)

// Kind says what a line records.
type Kind string

// The kinds of line.
const (
	// Start begins a run. A file that was appended to has several.
	Start Kind = "start"
	// Object is a session object, and Gone says that the source no longer has the session.
	Object Kind = "object"
	Gone   Kind = "gone"
	// Event came on the stream.
	Event Kind = "event"
	// Reading says that events may have been missed. History lines follow, and Read merges them.
	Reading Kind = "reading"
	History Kind = "history"
	Read    Kind = "read"
	Link    Kind = "link"
	// Command is something that the operator or a rule did.
	Command Kind = "command"
	// Lost says that lines before it could not be written.
	Lost Kind = "lost"
)

// Line is one line of a recording.
type Line struct {
	Format  string          `json:"format,omitempty"`
	Version int             `json:"version,omitempty"`
	Kind    Kind            `json:"kind"`
	At      time.Time       `json:"at"`
	Source  string          `json:"source,omitempty"`
	Session string          `json:"session,omitempty"`
	Read    *eventlog.Read  `json:"read,omitempty"`
	Link    *model.Link     `json:"link,omitempty"`
	Command *Done           `json:"command,omitempty"`
	Object  json.RawMessage `json:"object,omitempty"`
	Event   json.RawMessage `json:"event,omitempty"`
}

// Done is a command and how it went.
type Done struct {
	Action model.Action `json:"action"`
	Call   string       `json:"call,omitempty"`
	Text   string       `json:"text,omitempty"`
	Rule   string       `json:"rule,omitempty"`
	Error  string       `json:"error,omitempty"`
}

// ErrVersion is wrapped by the error for a recording that a later release made.
var ErrVersion = errors.New("upgrade blaiseboard to open it")

// IsLine reports whether a JSON object is meant as a line of a recording.
func IsLine(data []byte) bool {
	has := func(field string) bool { return gjson.GetBytes(data, field).Exists() }
	return gjson.GetBytes(data, "format").Str == Format ||
		has("kind") && has("at") && (has("session") || gjson.GetBytes(data, "kind").Str == string(Lost))
}

// BeginsRun reports whether data is a start line as the writer lays it out, or a piece of one.
func BeginsRun(data []byte) bool {
	const head = `{"format":"` + Format + `"`
	n := min(len(data), len(head))
	return n > 0 && string(data[:n]) == head[:n]
}

// Parse reads one line.
func Parse(data []byte) (Line, error) {
	var line Line
	// A later version may change any other field, so its number counts even where they do not fit.
	switch err := json.Unmarshal(data, &line); {
	case line.Format == Format && line.Version > Version:
		return line, fmt.Errorf("a recording of version %d, and this release reads up to %d: %w", line.Version, Version, ErrVersion)
	case err != nil:
		return line, fmt.Errorf("not a line of a recording: %w", err)
	case line.Kind == "":
		return line, errors.New(`not a line of a recording: no "kind" field`)
	case line.Kind == Start && (line.Format != Format || line.Version < 1):
		return line, fmt.Errorf("not a recording: its format is %.40q, version %d", line.Format, line.Version)
	}
	return line, nil
}
