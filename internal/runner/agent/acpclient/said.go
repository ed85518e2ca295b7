package acpclient

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// source says which kind of message a fact came in.
type source int

const (
	fromUpdate source = iota
	fromRequest
)

// fact is one field of a call, as compact JSON. An update replaces what earlier updates said of it, and a
// permission request what earlier requests said. Neither erases the other, and an empty value erases nothing.
type fact struct {
	bySource [2]string
	newest   source
}

func (f *fact) set(from source, value string) {
	value = gjson.Get(value, "@ugly").Raw
	empty := value == "" || value == "null" || value == `""` || value == "{}" || value == "[]"
	if !empty && !sameJSON(value, f.bySource[from]) {
		f.bySource[from] = value
		f.newest = from
	}
}

func (f *fact) value() gjson.Result { return gjson.Parse(f.bySource[f.newest]) }

// values returns what was said, newest first. The older is left out where the newer holds all of it.
func (f *fact) values() []gjson.Result {
	newer, older := f.value(), gjson.Parse(f.bySource[1-f.newest])
	switch {
	case !newer.Exists():
		return nil
	case !older.Exists() || holds(newer, older):
		return []gjson.Result{newer}
	}
	return []gjson.Result{newer, older}
}

func sameJSON(a, b string) bool {
	const canonical = `@pretty:{"sortKeys":true,"indent":""}`
	return a == b || gjson.Get(a, canonical).Raw == gjson.Get(b, canonical).Raw
}

// holds reports whether whole is part, or is an object with every field of part.
func holds(whole, part gjson.Result) bool {
	if !whole.IsObject() || !part.IsObject() {
		return sameJSON(whole.Raw, part.Raw)
	}
	fields := whole.Map()
	for key, value := range part.ForEach {
		if !sameJSON(fields[key.Str].Raw, value.Raw) {
			return false
		}
	}
	return true
}

// said is all that an agent has said of what a call will do.
type said struct {
	name, kind, title, rawInput, diffs, locations fact
	// texts holds each piece of content that is not a diff. Some agents send their arguments only this way.
	texts []string
}

// add takes in a tool_call, a tool_call_update, or the toolCall of a permission request.
func (s *said) add(from source, update gjson.Result) {
	s.name.set(from, update.Get("name").Raw)
	s.kind.set(from, update.Get("kind").Raw)
	s.title.set(from, update.Get("title").Raw)
	s.rawInput.set(from, update.Get("rawInput").Raw)
	s.locations.set(from, update.Get("locations.#.path").Raw)
	s.diffs.set(from, update.Get(`content.#(type=="diff")#.{path,oldText,newText}`).Raw)
	for _, text := range textsOf(update) {
		s.addText(text)
	}
}

// addText keeps a text, unless it is part of one that is already kept. So a text that is sent again as it grows is kept
// once.
func (s *said) addText(text string) {
	if strings.TrimSpace(text) == "" || slices.ContainsFunc(s.texts, func(kept string) bool { return strings.Contains(kept, text) }) {
		return
	}
	s.texts = slices.DeleteFunc(s.texts, func(kept string) bool { return strings.Contains(text, kept) })
	// Past this many, the texts are joined, so that a flood of them takes no longer than their size.
	const mostKeptApart = 16
	if len(s.texts) == mostKeptApart {
		s.texts = []string{strings.Join(s.texts, "\n")}
	}
	s.texts = append(s.texts, text)
}

// textsOf returns an update's content, other than its diffs. What is not text is given as its JSON.
func textsOf(update gjson.Result) []string {
	var texts []string
	for _, item := range update.Get("content").Array() {
		block := item.Get("content")
		switch {
		case item.Get("type").Str == "diff":
		case block.Get("type").Str == "text":
			texts = append(texts, block.Get("text").Str)
		case block.Get("data").Exists():
			texts = append(texts, "["+block.Get("type").Str+" "+block.Get("mimeType").Str+"]")
		default:
			texts = append(texts, item.Raw)
		}
	}
	return texts
}
