package main

import (
	"fmt"
	"os"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/text/humanize"
)

// files is how every command opens logs: files and directories in any format, with progress on a terminal.
func files(paths []string) feed.Files {
	from := feed.Files{Paths: paths, Stdin: os.Stdin, Warn: warn, Now: time.Now()}
	if line := newProgressLine(); line.onTerminal {
		from.Progress = line.update
		from.Warn = func(text string) {
			line.erase()
			warn(text)
		}
	}
	return from
}

// progressEvery is also how long reading may take before any progress shows.
const progressEvery = 150 * time.Millisecond

// progressLine is one line on stderr that is drawn over and over.
type progressLine struct {
	drawn               time.Time
	showing, onTerminal bool
}

func newProgressLine() *progressLine {
	return &progressLine{drawn: time.Now(), onTerminal: isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb"}
}

// show draws the text, unless the line was drawn a moment ago.
func (l *progressLine) show(text string) {
	if l.onTerminal && time.Since(l.drawn) >= progressEvery {
		l.drawn, l.showing = time.Now(), true
		fmt.Fprint(os.Stderr, "\r", text, "\x1b[K")
	}
}

func (l *progressLine) update(p feed.Progress) {
	switch {
	case p.Done:
		l.erase()
	case p.AllBytes > 0:
		text := fmt.Sprintf("Reading %s: %d%%", humanize.Count(p.AllFiles, "file"), min(100, 100*p.Bytes/p.AllBytes))
		if p.Skipped > 0 {
			text += fmt.Sprintf(", %d skipped", p.Skipped)
		}
		l.show(text)
	}
}

func (l *progressLine) erase() {
	if l.showing {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		l.showing = false
	}
}
