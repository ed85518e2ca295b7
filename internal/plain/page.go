package plain

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"blaiseboard/model"
)

// Log is one session of a page.
type Log struct {
	Title  string
	Events []model.Event
}

// Error is a line that cannot be read.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

var (
	eventLine = regexp.MustCompile(`(?i)^(\d{1,9})([.):]?)\s+(in|out|status)(?:\s+(.*))?$`)
	// columns is a number, a word and more, set out as an event is.
	columns  = regexp.MustCompile(`^(\d{1,9})(?:\t|  )\s*(\S+)(?:\t|  )`)
	gapLine  = regexp.MustCompile(`^(?:\.\.\.|…)(?:\s+(.*))?$`)
	heading  = regexp.MustCompile(`(?i)^(?:#+\s+(.+)|\W*(log\s+\d+\b.*))$`)
	logLabel = regexp.MustCompile(`(?i)^log\s+(\d+)`)
	prose    = regexp.MustCompile(`(?i)^\d+ (in|out) \S+ \S+ \S+|^\d+ out of\b`)
)

// line is one numbered line, or a gap where number is 0.
type line struct {
	at, number int
	direction  model.Direction
	rest       string
	// heading is the last one since the line before.
	heading string
}

// StartsLikeEvent reports whether a line of text is laid out as an event.
func StartsLikeEvent(text string) bool { return eventLine.MatchString(tidy(text)) }

func tidy(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\ufeff' || r == '\u200b':
			return -1
		case r != '\t' && unicode.IsSpace(r):
			return ' '
		}
		return r
	}, text)
	return strings.TrimSpace(strings.TrimLeft(text, "> \t"))
}

// Parse reads a page: numbered lines, with any prose between them.
func Parse(page string) ([]Log, error) {
	lines, err := scan(page)
	if err != nil {
		return nil, err
	}
	var drafts []*draft
	var current *draft
	for _, l := range oldestFirst(lines) {
		if owner := revealedBy(l, current, drafts); owner != nil {
			owner.lines[owner.position[l.number]] = l
			continue
		}
		if l.number == 0 && current == nil {
			current = newDraft(l.heading)
			drafts = append(drafts, current)
		}
		if l.number > 0 && (current == nil || l.number == 1 && current.last > 0) {
			current = newDraft(l.heading)
			drafts = append(drafts, current)
		}
		if err := current.add(l); err != nil {
			return nil, err
		}
	}
	var logs []Log
	for _, d := range drafts {
		events, err := d.events()
		if err != nil {
			return nil, err
		}
		if d.last > 0 {
			logs = append(logs, Log{Title: d.title, Events: events})
		}
	}
	return logs, nil
}

func scan(page string) ([]line, error) {
	var lines []line
	title, at, last, afterEvent := "", 0, 0, false
	for text := range strings.Lines(page) {
		at++
		if text = tidy(text); text == "" {
			continue
		}
		l := line{at: at, heading: title}
		m := eventLine.FindStringSubmatch(text)
		if m != nil {
			l.number, _ = strconv.Atoi(m[1])
			l.direction, l.rest = model.Direction(strings.ToLower(m[3])), m[4]
			if m[3] == strings.ToUpper(m[3]) && text == strings.ToUpper(text) {
				l.rest = strings.ToLower(l.rest) // All capitals carry no case of their own.
			}
			// "1. In this lesson" and "3 out of 4" are sentences.
			if _, _, known := splitKind(l); !known && (m[2] != "" || prose.MatchString(text) && l.number != last+1) {
				m = nil
			}
		}
		gap, head, laidOut := gapLine.FindStringSubmatch(text), heading.FindStringSubmatch(text), columns.FindStringSubmatch(text)
		switch {
		case m != nil && l.number == 0:
			return nil, &Error{at, "lines are numbered from 1"}
		case m != nil:
			lines, title, last = append(lines, l), "", l.number
		case gap != nil && afterEvent:
			lines = append(lines, line{at: at, rest: gap[1]})
		case head != nil && (title == "" || !logLabel.MatchString(title) || logLabel.MatchString(headingText(head))):
			title = headingText(head)
		case laidOut != nil && afterEvent && laidOut[1] == strconv.Itoa(last+1):
			return nil, &Error{at, fmt.Sprintf("%q is not a direction: write in, out or status", laidOut[2])}
		}
		afterEvent = m != nil || gap != nil && afterEvent
	}
	return lines, nil
}

func headingText(m []string) string { return strings.Trim(m[1]+m[2], "*_# \t") }

// oldestFirst turns round a log whose numbers only fall.
func oldestFirst(lines []line) []line {
	numbered := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.number == 0 })
	falling := slices.IsSortedFunc(numbered, func(a, b line) int { return b.number - a.number })
	if !falling || len(numbered) < 2 || numbered[0].number == numbered[len(numbered)-1].number {
		return lines
	}
	title := lines[0].heading
	slices.Reverse(lines)
	lines[0].heading = title
	return lines
}

// revealedBy finds the log whose hidden stop reason this line gives. An answer
// may stand right under its log, or further down the page.
func revealedBy(l line, current *draft, drafts []*draft) *draft {
	if current == nil || l.direction != model.Status || !strings.Contains(strings.ToLower(l.rest), "reason") {
		return nil
	}
	var hiding []*draft
	for _, d := range drafts {
		if !d.hides(l.number) {
			continue
		}
		if label := logLabel.FindString(l.heading); label != "" && strings.EqualFold(label, logLabel.FindString(d.title)) {
			return d
		}
		hiding = append(hiding, d)
	}
	switch {
	case len(hiding) == 1 && (hiding[0] == current || l.number != current.last+1 && current.lines[len(current.lines)-1].number != 0):
		return hiding[0]
	case slices.Contains(hiding, current):
		return current
	}
	return nil
}
