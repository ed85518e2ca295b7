package logtest

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/feed"
	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// Transcripts returns the directory of other agents' real logs. It lies beside the checkout, and the test skips without it.
func Transcripts(tb testing.TB) string {
	tb.Helper()
	dir := testkit.Root(tb, "..", "shared", "transcripts")
	if _, err := os.Stat(dir); err != nil {
		tb.Skip("the real logs are not beside this checkout, in ../shared/transcripts")
	}
	return dir
}

// Records opens a log that is given as its lines.
func Records(tb testing.TB, lines ...string) (*model.Row, model.Log) {
	tb.Helper()
	return Open(tb, feed.Files{Paths: []string{"-"}, Stdin: strings.NewReader(strings.Join(lines, "\n"))})
}

// OfType returns a log's events of one type.
func OfType(log model.Log, kind model.Type) (events []model.Event) {
	for i := range log.Len() {
		if e := log.Event(i); e.Type == kind {
			events = append(events, e)
		}
	}
	return events
}

// CheckTranslation fails unless each event that a format makes of some lines is JSON with the head that it claims.
func CheckTranslation(tb testing.TB, format *agentlog.Format, lines []byte) {
	var session model.Session
	writer := agentlog.Writer{Format: format, Emit: func(_ string, e model.Event) {
		decoded, err := model.Decode(e.Raw)
		if err != nil || fmt.Sprint(decoded) != fmt.Sprint(e) {
			tb.Fatalf("%s\nis given as %+v\nand reads as %+v (%v)", e.Raw, e, decoded, err)
		}
		session.Apply(e)
	}}
	var parser agentlog.Parser
	var place agentlog.Place
	for line := range bytes.Lines(lines) {
		format.Recognises(gjson.ParseBytes(line))
		// A space in front stands for a line of a sub-agent's file.
		place.File = strings.Repeat("sub", len(line)-len(bytes.TrimLeft(line, " ")))
		place.Record++
		if record, err := parser.Parse(line); err == nil {
			writer.Take(record, place)
		}
	}
	writer.Flush()
	if sum := session.Summary(); len(sum.Waiting) > 0 {
		tb.Fatalf("it claims that a call waits: %+v", sum.Waiting)
	}
}
