package acpclient

import (
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"blaiseboard/internal/runner/plug"
)

const (
	stderrLimit = 8 << 10
	// causeLimit bounds the words of a cause, in bytes.
	causeLimit = 500
)

// escape matches what a program writes for a terminal: CSI and OSC sequences, shorter ones, and single controls.
const escape = `\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[\x00-\x08\x0b-\x1a\x1c-\x1f\x{feff}]`

var (
	escapes = regexp.MustCompile(escape)
	// routineLine matches a line of an ordinary log, or of a stack.
	routineLine = regexp.MustCompile(`^(\S+\s+){0,3}\[?(TRACE|DEBUG|INFO|WARN|WARNING)\b|level=(trace|debug|info|warn)|^at \S|^\[\w+[/:-]\w+\]`)
	errorLine   = regexp.MustCompile(`(?i)error|fatal|panic|fail|exception|cannot|denied|not found|out of memory`)
)

// stderrLog keeps the end of what an agent wrote besides its messages.
type stderrLog struct{ tail atomic.Pointer[plug.Tail] }

func newStderrLog() *stderrLog {
	log := &stderrLog{}
	log.forget()
	return log
}

func (l *stderrLog) Write(p []byte) (int, error) { return l.tail.Load().Write(p) }

// forget drops what was written so far, which the agent has outlived.
func (l *stderrLog) forget() { l.tail.Store(plug.NewTail(stderrLimit)) }

func (l *stderrLog) text() string {
	return strings.TrimSpace(escapes.ReplaceAllString(l.tail.Load().String(), ""))
}

// cause returns the line that most likely says why the agent stopped, or "".
func (l *stderrLog) cause() string {
	var last string
	for _, line := range slices.Backward(strings.Split(l.text(), "\n")) {
		line = strings.TrimSpace(line)
		switch {
		case routineLine.MatchString(line):
		case errorLine.MatchString(line):
			return wholeWords(line)
		case last == "" && len(line) <= causeLimit:
			last = line
		}
	}
	return last
}

// wholeWords cuts a long line between words, since half a secret could no longer be recognised and masked.
func wholeWords(line string) string {
	if len(line) <= causeLimit {
		return line
	}
	return line[:strings.LastIndexByte(line[:causeLimit], ' ')+1] + "…"
}
