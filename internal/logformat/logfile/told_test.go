package logfile_test

import (
	"fmt"
	"strings"
	"testing"

	"blaiseboard/feed"
	"blaiseboard/internal/facts"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
)

var outcomeWords = map[facts.Outcome]string{
	facts.Open: "open", facts.Succeeded: "ok", facts.Failed: "failed", facts.NoResult: "unknown", facts.Interrupted: "interrupted",
}

// callsOf lists a session's calls, each with its outcome and who decided it.
func callsOf(s feed.Explained) string {
	var calls []string
	for line := range s.Ledger.Lines() {
		name, outcome := line.Name, outcomeWords[line.Outcome]
		if name == "bash" {
			name = line.Brief
		}
		switch line.Decision {
		case facts.Denied:
			outcome = "denied"
		case facts.Blocked:
			outcome = "blocked"
		default:
		}
		if by := line.Report().DecidedBy.Value; by != "" {
			outcome += " by " + by
		}
		calls = append(calls, name+" "+outcome)
	}
	return strings.Join(calls, "; ")
}

func takenBack(s feed.Explained) (turns int) {
	for _, turn := range s.Ledger.Turns {
		if turn.TakenBack {
			turns++
		}
	}
	return turns
}

// told puts what a session came to in one line, and leaves out what it has none of.
func told(s feed.Explained) string {
	report := s.Ledger.Report(s.Row.Summary)
	parts := []string{fmt.Sprintf("%s %s %q", report.Session, report.State, report.LastMessage.Value)}
	add := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	if tokens := report.Tokens; tokens != nil {
		add(true, "%d/%d", tokens.Input, tokens.Output)
	}
	add(s.Row.Cost.Known, "%v", s.Row.Cost)
	add(callsOf(s) != "", "%s", callsOf(s))
	add(len(report.FilesChanged) > 0, "changed %s", strings.Join(report.FilesChanged, " "))
	for _, thread := range report.Threads {
		add(true, "thread %s %s", thread.Agent.Value, thread.State)
	}
	add(takenBack(s) > 0, "%d taken back", takenBack(s))
	add(report.ForkedFrom != "", "from %s", report.ForkedFrom)
	add(len(report.Warnings) > 0, "warns: %s", strings.Join(report.Warnings, "; "))
	return strings.Join(parts, ", ")
}

func allTold(t *testing.T, paths ...string) string {
	t.Helper()
	read := logtest.Files(paths...)
	testkit.Must(t, read.Err)
	var sessions []string
	for _, s := range read.Sessions {
		sessions = append(sessions, told(s))
	}
	return strings.Join(sessions, "\n")
}

// checkTold reads a directory of files, and wants a line for each session.
func checkTold(t *testing.T, files map[string]string, want ...string) {
	t.Helper()
	testkit.Equal(t, allTold(t, directory(t, files)), strings.Join(want, "\n"))
}
