package wiretest

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
)

// Shape is a log that is extreme in one way. Each phase is some lines of shorthand, parted by "; ". A phase
// with a # is repeated, with the number of the round in its place. "ALL" stands for the ids of every round's call.
type Shape struct {
	Name   string
	Phases []string
}

// AskedCalls is a long, ordinary session in which every call asks.
var AskedCalls = Shape{"asked-calls", []string{
	"running; message go", "call c# bash ask go test ./p#; idle requires_action c#; confirm c# allow; running; result c# ok", "idle end_turn",
}}

// Shapes lists the logs on which time must grow no faster than their length.
var Shapes = []Shape{
	AskedCalls,
	{"queued-messages", []string{"running", "message id=m# queued number #", "idle end_turn"}},
	{"queued-then-taken", []string{"running", "message id=m# queued number #", "message id=m# number #", "idle end_turn"}},
	{"queued-and-interrupts", []string{"running", "message id=m# queued number #", "running; interrupt id=i#; idle end_turn"}},
	{"waiting-then-answered", []string{"running", "call c# bash ask rm #", "idle requires_action ALL", "confirm c# deny", "idle end_turn"}},
	{"waiting-and-idles", []string{"running", "custom c# lookup", "idle requires_action ALL", "thread-idle end_turn thread=t#", "idle end_turn"}},
	{"waiting-and-interrupts", []string{"running; thread-running thread=main", "call c# bash ask rm # thread=t#", "interrupt thread=t#", "idle end_turn"}},
	{"answers-before-calls", []string{"running", "confirm c# allow queued", "call c# bash ask rm #", "idle end_turn"}},
	{"calls-never-finished", []string{"running", "call c# bash allow make #", "idle end_turn"}},
	{"custom-calls-and-turns", []string{"running; custom c# lookup; idle end_turn"}},
	{"threads", []string{"running; thread-running thread=main", "thread-running thread=t#; call c# bash ask rm # thread=t#", "thread-ended thread=t#", "idle end_turn"}},
	{"workflow-runs", []string{
		"running", `workflow_run.created {"workflow_run_id":"r#"}; workflow_run.status_idle {"workflow_run_id":"r#"}; idle end_turn`,
		`workflow_run.status_ended {"workflow_run_id":"r#"}`, "idle end_turn",
	}},
	{"tools-and-errors", []string{"running", "call c# tool# allow x; error kind# retrying number #; result c# no {\"is_error\":true}", "idle end_turn"}},
	{"turns", []string{"running; message ask #; says answer #; usage #; idle end_turn"}},
}

// Events calls each with every event of so many rounds, a millisecond apart.
func (s Shape) Events(rounds int, each func(raw []byte)) {
	var all strings.Builder
	for round := range rounds {
		all.WriteString(" c" + strconv.Itoa(round))
	}
	n := 0
	for _, phase := range s.Phases {
		times := 1
		if strings.Contains(phase, "#") {
			times = rounds
		}
		for round := range times {
			for line := range strings.SplitSeq(strings.ReplaceAll(phase, "#", strconv.Itoa(round)), "; ") {
				n++
				each(Raw("e"+strconv.Itoa(n), Epoch.Add(time.Duration(n)*time.Millisecond), strings.Replace(line, " ALL", all.String(), 1)))
			}
		}
	}
}

// File writes the events as JSON Lines, and returns the file's path.
func (s Shape) File(tb testing.TB, rounds int) string {
	return writeFile(tb, func(out *bufio.Writer) {
		s.Events(rounds, func(raw []byte) { _, _ = out.Write(append(raw, '\n')) })
	})
}

func writeFile(tb testing.TB, write func(*bufio.Writer)) string {
	path := filepath.Join(tb.TempDir(), "events.jsonl")
	file, err := os.Create(path)
	testkit.Must(tb, err)
	out := bufio.NewWriterSize(file, 1<<20)
	write(out)
	testkit.Must(tb, errors.Join(out.Flush(), file.Close()))
	return path
}
