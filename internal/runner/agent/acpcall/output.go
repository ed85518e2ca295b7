package acpcall

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/runner/agent/quirks"
	"blaiseboard/internal/runner/plug"
)

// piecesLimit bounds the output that is kept of a command that sends it piece by piece.
const piecesLimit = 256 << 10

// Output is what a call has put out so far.
type Output struct {
	// raw and content are the newest that the agent gave.
	raw, content string
	pieces       *plug.Tail
	exitCode     int64
}

// Add takes in what an update says in fields that only ever hold output.
func (o *Output) Add(update gjson.Result, known quirks.Calls) {
	o.raw = cmp.Or(update.Get("rawOutput").Raw, o.raw)
	o.exitCode = cmp.Or(update.Get("rawOutput.exit_code").Int(), update.Get(known.ExitCode).Int(), o.exitCode)
	if piece := update.Get(known.OutputPiece).Str; known.OutputPiece != "" && piece != "" {
		if o.pieces == nil {
			o.pieces = plug.NewTail(piecesLimit)
		}
		_, _ = io.WriteString(o.pieces, piece)
	}
}

// AddContent takes an update's content for output, as it is once the call runs.
func (o *Output) AddContent(update gjson.Result) {
	if texts := textsOf(update); texts != nil {
		o.content = strings.Join(texts, "\n")
	}
}

// ExitedBadly reports whether a command gave an exit code other than zero.
func (o *Output) ExitedBadly() bool { return o.exitCode != 0 }

// String prefers raw output that is text, since the content is the same wrapped in Markdown.
func (o *Output) String() string {
	raw := gjson.Parse(o.raw)
	var pieces string
	if o.pieces != nil {
		pieces = o.pieces.String()
	}
	text := cmp.Or(raw.Str, o.content, pieces, textIn(raw))
	if text == "" && raw.Type == gjson.JSON && !raw.Get("exit_code").Exists() {
		text = raw.Raw
	}
	if o.exitCode != 0 {
		text = strings.TrimLeft(fmt.Sprintf("%s\nExit code %d", strings.TrimRight(text, "\n"), o.exitCode), "\n")
	}
	return text
}

// textIn finds the text in raw output that is an object, or a list of blocks.
func textIn(raw gjson.Result) string {
	if raw.IsArray() && raw.Get("0.type").Exists() {
		var texts []string
		for _, block := range raw.Array() {
			texts = append(texts, Words(block))
		}
		return strings.Join(texts, "\n")
	}
	return cmp.Or(raw.Get("formatted_output").Str, raw.Get("aggregated_output").Str, raw.Get("output").Str, raw.Get("stdout").Str+raw.Get("stderr").Str)
}

// Words gives a block of content as text. What is of a kind that we do not know is given as its JSON.
func Words(block gjson.Result) string {
	kind := block.Get("type").Str
	switch {
	case kind == "text":
		return block.Get("text").Str
	case kind == "resource_link":
		return block.Get("uri").Str
	case block.Get("resource.text").Exists():
		return block.Get("resource.text").Str
	case block.Get("resource.blob").Exists():
		return "[file " + block.Get("resource.uri").Str + "]"
	case block.Get("data").Exists():
		return "[" + kind + " " + block.Get("mimeType").Str + "]"
	}
	return block.Raw
}

// textsOf returns an update's content, other than its diffs and the terminal that it runs in.
func textsOf(update gjson.Result) []string {
	var texts []string
	for _, item := range update.Get("content").Array() {
		switch kind := item.Get("type").Str; {
		case kind == "diff", kind == "terminal":
		case item.Get("content").IsObject():
			texts = append(texts, Words(item.Get("content")))
		default:
			texts = append(texts, item.Raw)
		}
	}
	return texts
}
