package render

import (
	"strconv"

	"blaiseboard/internal/text/shellparse"
	"blaiseboard/ui/internal/text"
)

// blockMargin stands beside lines that are one value: a here-document, or a field's text.
var blockMargin = text.Dim.Span("│")

// Shell lays out a command with one command to a row, and counts them. Several are numbered.
// One that does not parse is given plain, with the reason.
func Shell(command string) (passages []Passage, commands int, err error) {
	dollar := text.Dim.Span("$")
	script, err := shellparse.Parse(command)
	if err != nil {
		return []Passage{{Sign: dollar, Spans: []text.Span{text.Plain.Span(command)}}}, 0, err
	}
	rows := script.Rows()
	for _, row := range rows {
		commands = max(commands, row.Number)
	}
	for _, row := range rows {
		p := Passage{Indent: 2 * row.Depth}
		switch {
		case row.HereDoc:
			p.Sign, p.Margin = blockMargin, blockMargin
		case row.Number > 0 && commands == 1:
			p.Sign = dollar
		case row.Number > 0:
			p.Sign = text.Dim.Span(strconv.Itoa(row.Number))
		}
		for _, part := range row.Parts {
			p.Spans = append(p.Spans, styleOfRole(part.Role).Span(part.Text))
		}
		p.Spans = withoutLastBreak(p.Spans)
		passages = append(passages, p)
	}
	return passages, commands, nil
}

func styleOfRole(role shellparse.Role) text.Style {
	switch role {
	case shellparse.Syntax:
		return text.Keyword
	case shellparse.Program:
		return text.Bold
	case shellparse.Quoted:
		return text.Literal
	case shellparse.Variable:
		return text.Name
	case shellparse.Substitution:
		return text.Attention
	case shellparse.Redirection:
		return text.Warning | text.Underline
	case shellparse.Comment:
		return text.Dim
	default:
		return text.Plain
	}
}
