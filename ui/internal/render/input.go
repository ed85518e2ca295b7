package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/internal/text/toolinput"
	"blaiseboard/ui/internal/text"
)

// NotParsed is the title of a command that the parser refused.
const NotParsed = "not parsed, so shown plain"

// InputView is a call's whole input, laid out to be read.
type InputView struct {
	// Title says what it is, as in "4 commands". Problem says why a command is shown plain.
	Title, Problem string
	Passages       []Passage
}

// Input lays out a call's whole input. See [NewInputView].
func Input(input string) []Passage { return NewInputView(toolinput.ShapeOf(input)).Passages }

// NewInputView lays out a command as commands, an edit as a diff, a write as source, and the rest as fields.
func NewInputView(shape toolinput.Shape) InputView {
	view := layOutForm(shape, shape.Path)
	// The changes of a patch share the limits on highlighting and comparing, so that many cost no more than one.
	spent := 0
	for _, change := range shape.More {
		spent += len(change.Before) + len(change.After) + len(change.Command)
		language := change.Path
		if spent > maxHighlightBytes {
			language = ""
		}
		if spent > maxDiffBytes {
			change = change.AsFields()
		}
		view.Passages = append(append(view.Passages, Passage{}), layOutForm(change, language).Passages...)
	}
	return view
}

// layOutForm leaves out a shape's further changes.
func layOutForm(shape toolinput.Shape, language string) InputView {
	view := InputView{Title: "input"}
	switch shape.Form {
	case toolinput.Command:
		passages, commands, err := Shell(shape.Command)
		view.Title, view.Passages = humanize.Count(commands, "command"), passages
		if err != nil {
			view.Title, view.Problem = NotParsed, err.Error()
		}
	case toolinput.Edit, toolinput.Write:
		body, notes := FileChange(language, shape)
		view.Passages = append([]Passage{fileHeading(shape, notes)}, body...)
	case toolinput.Other:
	}
	others := Fields(shape.Others)
	switch {
	case len(view.Passages) == 0 && len(others) == 0:
		others = []Passage{PassageOf(text.Plain, "{}")}
	case len(view.Passages) > 0 && len(others) > 0:
		view.Passages = append(view.Passages, Passage{})
	}
	view.Passages = append(view.Passages, others...)
	return view
}

// FileChange lays out a new file as source, and any other edit or write as a diff. Facts gives its size.
func FileChange(language string, shape toolinput.Shape) (body []Passage, notes []text.Span) {
	if shape.Form == toolinput.Write && shape.Before == "" {
		size := text.Dim.Span(humanize.Count(facts.CountLines(shape.After), "line"))
		return []Passage{Source(language, shape.After)}, []text.Span{size}
	}
	diff := NewHunks(language, shape.Before, shape.After)
	return diff.Passages, diff.Counts()
}

func fileHeading(shape toolinput.Shape, notes []text.Span) Passage {
	spans := []text.Span{text.Bold.Span(shape.Verb() + " " + shape.Path)}
	if shape.Deletes {
		spans[0].Style = text.Danger
	}
	if shape.MoveTo != "" {
		spans = append(spans, text.Dim.Span(" to "), text.Bold.Span(shape.MoveTo))
	}
	return Passage{Margin: blockMargin, Spans: slices.Concat(spans, []text.Span{text.Plain.Span("  ")}, notes)}
}

// Source is a file's text, highlighted as [Highlight] does, with its lines numbered.
func Source(language, source string) Passage {
	lines, endsWithBreak := strings.CutSuffix(source, "\n")
	p := Passage{Numbered: true, Spans: Highlight(language, lines)}
	if endsWithBreak {
		p.Spans = append(p.Spans, lastBreak)
	}
	return p
}

// Fields lays out each field after its name, with members indented under their group.
func Fields(input toolinput.Input) []Passage {
	var passages []Passage
	for _, field := range input.Fields {
		name := text.Name.Span(field.Name)
		if field.InList {
			name.Style = text.Dim
		}
		p := Passage{Margin: blockMargin, Indent: 2 * field.Depth, Spans: []text.Span{name, text.Dim.Span(": ")}}
		value, quote := text.Plain.Span(field.Value), text.Dim.Span(`"`)
		switch {
		case field.Kind != toolinput.Text:
			p.Spans = append(p.Spans, text.Literal.Span(field.Value))
		case strings.Contains(field.Value, "\n"):
			// The margin keeps a line of the text from passing for another field.
			passages = append(passages, p)
			p.Sign, p.Spans = blockMargin, []text.Span{value}
		case needsQuotes(field.Value):
			p.Spans = append(p.Spans, quote, value, quote)
		default:
			p.Spans = append(p.Spans, value)
		}
		passages = append(passages, p)
	}
	if input.Rest != "" {
		passages = append(passages, PassageOf(text.Plain, input.Rest))
	}
	return passages
}

var likeAWord = regexp.MustCompile(`^(true|false|null|\{\}|\[\]|[-+.\deE]*)$`)

// needsQuotes reports whether a string would pass for another kind of value, or has blanks at an end.
func needsQuotes(value string) bool {
	const longestWord = 40
	return strings.Trim(value, " ") != value || strings.HasPrefix(value, `"`) || len(value) <= longestWord && likeAWord.MatchString(value)
}

// PrettyJSON indents JSON. Where deep nesting would make the indents far larger than the text, it leaves it as it is.
func PrettyJSON(raw string) string {
	if indentCost(raw) > 8*len(raw)+1<<20 {
		return raw
	}
	return strings.TrimSpace(gjson.Get(raw, "@pretty").Raw)
}

// indentCost adds up the depth of each value.
func indentCost(raw string) (cost int) {
	depth, inString := 0, false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
			cost += 2 * depth
		case c == '}' || c == ']':
			depth--
		case c == ',':
			cost += depth
		}
	}
	return cost
}
