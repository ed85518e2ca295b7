package codex

import (
	"strings"

	"blaiseboard/internal/logformat/agentlog"
)

// patch gathers the edits of a text in Codex's own format. Each hunk is one edit.
type patch struct {
	edits []agentlog.Edit
	// file is the edit that the last heading began, and written is set once it has given one.
	file          agentlog.Edit
	written       bool
	before, after strings.Builder
}

var changeOfHeading = map[string]string{"*** Add File": "add", "*** Update File": "update", "*** Delete File": "delete"}

// parsePatch returns nil for a text that is not wholly a patch.
func parsePatch(text string) []agentlog.Edit {
	body, isPatch := strings.CutPrefix(strings.TrimSpace(text), "*** Begin Patch")
	if !isPatch {
		return nil
	}
	var p patch
	for line := range strings.Lines(strings.TrimLeft(body, "\r\n")) {
		if !p.take(strings.TrimRight(line, "\r\n")) {
			return nil
		}
	}
	p.endFile()
	return p.edits
}

// take reports whether a line belongs in a patch.
func (p *patch) take(line string) bool {
	heading, name, _ := strings.Cut(line, ": ")
	switch change := changeOfHeading[heading]; {
	case change != "":
		p.endFile()
		p.file, p.written = agentlog.Edit{Path: name, Change: change}, false
		return len(name) <= agentlog.MaxPath
	case p.file.Change == "":
		return false
	case heading == "*** Move to":
		p.file.MoveTo = name
	case line == "*** End Patch" || line == "*** End of File":
	case strings.HasPrefix(line, "@@"):
		p.endHunk()
	case strings.HasPrefix(line, "+"):
		p.after.WriteString(line[1:] + "\n")
	case strings.HasPrefix(line, "-"):
		p.before.WriteString(line[1:] + "\n")
	case line == "" || line[0] == ' ':
		context := strings.TrimPrefix(line, " ") + "\n"
		p.before.WriteString(context)
		p.after.WriteString(context)
	default:
		return false
	}
	return true
}

func (p *patch) endHunk() {
	if p.before.Len()+p.after.Len() == 0 {
		return
	}
	edit := p.file
	if edit.Change == "add" && p.before.Len() == 0 {
		edit.Content = new(p.after.String())
	} else {
		edit.Old, edit.New = new(p.before.String()), new(p.after.String())
	}
	if edit.Change != "delete" {
		edit.Change = ""
	}
	p.edits = append(p.edits, edit)
	p.written, p.file.MoveTo = true, ""
	p.before.Reset()
	p.after.Reset()
}

func (p *patch) endFile() {
	p.endHunk()
	if !p.written && p.file.Change != "" {
		p.edits = append(p.edits, p.file)
	}
}
