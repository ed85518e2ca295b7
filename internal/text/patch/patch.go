// Package patch reads the patches that agents send: Codex's own format, and unified diffs.
package patch

import "strings"

// Kind is what a change does to its file.
type Kind int

// The kinds of change.
const (
	Update Kind = iota
	Add
	Delete
)

// Change is one hunk, or the whole of what happens to a file that has none.
type Change struct {
	Kind Kind
	Path string
	// MoveTo is set on the first change of a file that moves.
	MoveTo string
	// Before and After hold the hunk's lines, with those that it leaves as they are.
	Before, After string
	// Heading is the text by which Codex's format finds the hunk's place.
	Heading string
}

// Parse returns nil for a text that is not wholly a patch.
func Parse(text string) []Change {
	if body, isCodex := strings.CutPrefix(strings.TrimSpace(text), "*** Begin Patch"); isCodex {
		return parseCodex(body)
	}
	return parseUnified(text)
}

// builder gathers changes, line by line.
type builder struct {
	changes []Change
	// file is the change that the last heading began, and written is set once it has given one.
	file          Change
	written       bool
	before, after strings.Builder
}

// addLine takes a line of a hunk with its sign, and reports whether it is one.
func (b *builder) addLine(line, ending string) bool {
	sign, text := " ", ending
	if line != "" {
		sign, text = line[:1], line[1:]+ending
	}
	if sign == " " || sign == "-" {
		b.before.WriteString(text)
	}
	if sign == " " || sign == "+" {
		b.after.WriteString(text)
	}
	return sign == " " || sign == "+" || sign == "-"
}

func (b *builder) endHunk() {
	if b.before.Len()+b.after.Len() == 0 {
		return
	}
	change := b.file
	change.Before = b.before.String()
	change.After = b.after.String()
	b.changes = append(b.changes, change)
	b.written = true
	b.file.MoveTo, b.file.Heading = "", ""
	b.before.Reset()
	b.after.Reset()
}

// startFile ends the file before, if there was one.
func (b *builder) startFile(file Change) {
	b.endHunk()
	if !b.written && b.file.Path != "" {
		b.changes = append(b.changes, b.file)
	}
	b.file = file
	b.written = false
}

var kindOfHeading = map[string]Kind{"*** Add File": Add, "*** Update File": Update, "*** Delete File": Delete}

func parseCodex(body string) []Change {
	var b builder
	for line := range strings.Lines(strings.TrimLeft(body, "\r\n")) {
		line = strings.TrimRight(line, "\r\n")
		heading, name, _ := strings.Cut(line, ": ")
		switch kind, startsFile := kindOfHeading[heading]; {
		case startsFile:
			b.startFile(Change{Kind: kind, Path: name})
		case b.file.Path == "":
			return nil
		case heading == "*** Move to":
			b.file.MoveTo = name
		case line == "*** End Patch" || line == "*** End of File":
		case strings.HasPrefix(line, "@@"):
			b.endHunk()
			b.file.Heading = strings.TrimSpace(b.file.Heading + " " + line[len("@@"):])
		case !b.addLine(line, "\n"):
			return nil
		}
	}
	b.startFile(Change{})
	return b.changes
}
