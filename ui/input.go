package ui

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/text/safetext"
)

// maxDiffBytes bounds the texts that are compared. Larger ones show as all removed and all added.
const maxDiffBytes = 256 << 10

// passage is some text to show whole, after a sign in the margin.
type passage struct {
	sign  string
	paint paint
	text  string
}

// inputPassages lays out a call's whole input: a command as a command, an edit
// as a diff, and every other field as JSON.
func (t *theme) inputPassages(input string) []passage {
	parsed := gjson.Parse(input)
	fields := map[string]gjson.Result{}
	var names []string
	parsed.ForEach(func(key, value gjson.Result) bool {
		names, fields[key.Str] = append(names, key.Str), value
		return true
	})
	// Of a field given twice, nobody knows which the tool takes, so both must show.
	if !parsed.IsObject() || len(names) != len(fields) {
		return []passage{{text: prettyJSON(input)}}
	}
	take := func(candidates ...string) (string, bool) {
		for _, name := range candidates {
			if v := fields[name]; v.Type == gjson.String {
				delete(fields, name)
				return v.Str, true
			}
		}
		return "", false
	}
	has := func(name string) bool { return fields[name].Type == gjson.String }
	var passages []passage
	edits := has("new_string") || has("new_str") || has("file_text") || has("content")
	if edits && (has("file_path") || has("path")) {
		path, _ := take("file_path", "path")
		before, replaces := take("old_string", "old_str")
		after, _ := take("new_string", "new_str", "file_text", "content")
		verb := map[bool]string{true: "edit ", false: "write "}[replaces]
		passages = append([]passage{{paint: t.bold, text: verb + safetext.Line(path)}}, t.diff(before, after)...)
	} else if command, isCommand := take("command"); isCommand {
		passages = []passage{{sign: "$", paint: t.bold, text: command}}
	}
	if len(passages) == 0 {
		return []passage{{text: prettyJSON(input)}}
	}
	var rest []string
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !fields[name].Exists() }) {
		rest = append(rest, string(gjson.AppendJSONString(nil, name))+":"+fields[name].Raw)
	}
	if len(rest) > 0 {
		passages = append(passages, passage{}, passage{text: prettyJSON("{" + strings.Join(rest, ",") + "}")})
	}
	return passages
}

func prettyJSON(raw string) string { return strings.TrimSpace(gjson.Get(raw, "@pretty").Raw) }

// diff shows every line of both texts.
func (t *theme) diff(before, after string) []passage {
	var passages []passage
	add := func(sign string, p paint, text string) {
		for line := range strings.Lines(text) {
			passages = append(passages, passage{sign, p, strings.TrimSuffix(line, "\n")})
		}
	}
	edits := []udiff.Edit{{Start: 0, End: len(before), New: after}}
	if len(before)+len(after) <= maxDiffBytes {
		edits = udiff.Lines(before, after)
	}
	at := 0
	for _, edit := range edits {
		add("", plainText, before[at:edit.Start])
		add("-", t.danger, before[edit.Start:edit.End])
		add("+", t.good, edit.New)
		at = edit.End
	}
	add("", plainText, before[at:])
	return passages
}

// document is passages wrapped to a width, in a pane.
type document struct {
	passages []passage
	rows     []documentRow
	width    int
	pane     pane
}

type documentRow struct {
	sign  string
	paint *paint
	text  string
}

func (d *document) set(passages []passage) { d.passages, d.width = passages, 0 }

// view marks a wrapped row in the margin, so that it cannot pass for a new line of a script.
func (d *document) view(t *theme, width, height int) []string {
	if d.width != width {
		d.width, d.rows = width, d.rows[:0]
		for i := range d.passages {
			p := &d.passages[i]
			for j, segment := range safetext.Wrap(p.text, width-5) {
				row := documentRow{p.sign, &p.paint, segment.Text}
				if segment.Continued {
					row.sign = "┆"
				} else if j > 0 {
					row.sign = ""
				}
				d.rows = append(d.rows, row)
			}
		}
	}
	var lines []string
	for i, to := d.pane.window(len(d.rows), height); i < to; i++ {
		row, signPaint := d.rows[i], t.dim
		if row.sign == "+" || row.sign == "-" {
			signPaint = *row.paint
		}
		lines = append(lines, newLine(width).gap(1).column(signPaint, row.sign, 1).put(*row.paint, row.text).String())
	}
	return lines
}
