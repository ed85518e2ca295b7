package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"blaiseboard/feed"
	"blaiseboard/internal/safetext"
	"blaiseboard/model"
)

const outputBuffer = 64 << 10

// toStdout buffers what write prints, and reports a failure to print it.
func toStdout(write func(out io.Writer) error) error {
	out := bufio.NewWriterSize(os.Stdout, outputBuffer)
	err := write(out)
	if flushErr := out.Flush(); err == nil {
		return flushErr
	}
	return err
}

// writeJSON writes one line that is safe for a terminal too.
func writeJSON(out io.Writer, value any) error {
	line, err := safetext.Marshal(value)
	if err == nil {
		_, err = fmt.Fprintln(out, line)
	}
	return err
}

// say prints a line that may hold a session's text.
func say(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, safetext.Line(fmt.Sprintf(format, args...)))
}

func (b *connection) explained(row *model.Row) feed.Explained {
	return feed.Explained{Row: row, Ledger: model.LedgerOf(b.Log(row.Key()))}
}

// writeReport names the source only where there is more than one to tell apart.
func writeReport(out io.Writer, session feed.Explained, severalSources bool) error {
	report := session.Ledger.Report(session.Row.Summary)
	if severalSources {
		report.Source = session.Row.Source
	}
	// The calls go out one by one, as there may be too many to encode in one piece.
	calls := report.Calls
	report.Calls = nil
	line, err := safetext.Marshal(report)
	if err != nil {
		return err
	}
	before, after, _ := strings.Cut(line, `"calls":null`)
	buffered := bufio.NewWriterSize(out, outputBuffer)
	fmt.Fprint(buffered, before, `"calls":[`)
	for i, call := range calls {
		text := buffered.AvailableBuffer()
		if i > 0 {
			text = append(text, ',')
		}
		_, _ = buffered.Write(appendCall(text, call)) // Flush reports it.
	}
	fmt.Fprint(buffered, "]", after, "\n")
	return buffered.Flush()
}

func appendCall(text []byte, call model.LedgerCall) []byte {
	field := func(name, value string) {
		if text = append(text, name...); value == "" && name != `{"id":` {
			text = append(text, "null"...)
		} else {
			text = safetext.AppendQuote(text, value)
		}
	}
	field(`{"id":`, call.ID)
	field(`,"tool":`, call.Tool.Value)
	field(`,"permission":`, string(call.Permission.Value))
	field(`,"verdict":`, string(call.Verdict.Value))
	return append(text, '}')
}

func (b *connection) printReport(row *model.Row) error {
	return writeReport(os.Stdout, b.explained(row), len(b.sources) > 1)
}
