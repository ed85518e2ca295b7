// Package logtest reads logs as the commands do.
package logtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"blaiseboard/feed"
	"blaiseboard/internal/facts"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// Result is what some files came to.
type Result struct {
	Sessions []feed.Explained
	Warnings []string
	Err      error
}

// Files reads files as explain does.
func Files(paths ...string) Result { return read(feed.Files{Paths: paths}) }

// Text reads content that is given on standard input.
func Text(content string) Result {
	return read(feed.Files{Paths: []string{"-"}, Stdin: strings.NewReader(content)})
}

func read(files feed.Files) (r Result) {
	files.Warn = func(text string) { r.Warnings = append(r.Warnings, text) }
	r.Sessions, r.Err = files.Explain()
	return r
}

// One returns the only session, which must have been read with no warning.
func (r Result) One(tb testing.TB) feed.Explained {
	tb.Helper()
	if r.Err != nil || len(r.Sessions) != 1 || len(r.Warnings) > 0 {
		tb.Fatalf("want one session, got %d, with the error %v and the warnings %q", len(r.Sessions), r.Err, r.Warnings)
	}
	return r.Sessions[0]
}

// Open returns the first session of some files, with its events.
func Open(tb testing.TB, files feed.Files) (*model.Row, model.Log) {
	tb.Helper()
	replay, err := files.Replay()
	testkit.Must(tb, err)
	tb.Cleanup(replay.Close)
	replay.Seek(replay.Len() - 1)
	row := replay.Update().Rows[0]
	return row, replay.Log(row.Key())
}

// Answers puts the four answers in one line. It names calls by their position, as plain words renumber them.
func Answers(s feed.Explained) string {
	r, calls := s.Row, s.Ledger.Reports()
	text := fmt.Sprintf("%s (%s %s) cost %v cap %v %d abridged %v", r.State, r.Status, r.StopReason, r.Cost, r.Cap.Set, r.Cap.Cents, r.Abridged)
	for _, c := range calls {
		text += fmt.Sprintf(" [%q %s %s]", c.Tool.Value, c.Permission.Value, c.Verdict.Value)
	}
	for _, c := range r.Waiting {
		text += fmt.Sprintf(" %s for call %d", c.Need(), slices.IndexFunc(calls, func(other facts.CallReport) bool { return other.ID == c.ID }))
	}
	return text
}
