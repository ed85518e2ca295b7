package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"blaiseboard/feed"
	"blaiseboard/internal/safetext"
	"blaiseboard/model"
)

// toStdout buffers what write prints, and reports a failure to print it.
func toStdout(write func(out io.Writer) error) error {
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	err := write(out)
	if flushErr := out.Flush(); err == nil {
		return flushErr
	}
	return err
}

// writeJSON writes one line that is safe for a terminal too.
func writeJSON(out io.Writer, value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(out, safetext.JSON(line.String()))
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
	return writeJSON(out, report)
}

func (b *connection) printReport(row *model.Row) error {
	return writeReport(os.Stdout, b.explained(row), len(b.sources) > 1)
}
