// Package toolinput reads a call's input for a person: every field in order, with its text
// decoded, and what kind of call the fields make. It reads the JSON itself, in one pass. The
// libraries keep one of two fields with the same name, drop characters beside a broken escape,
// or read a nested value once for each level.
package toolinput

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxFields bounds how many fields are read. What follows them stays as JSON.
const maxFields = 10_000

// Kind says what a field holds.
type Kind int

// The kinds of field.
const (
	// Text is a string, which Value holds decoded.
	Text Kind = iota
	// Word is a number, true, false, null, {} or [], as it was written.
	Word
	// Group is an object or a list. Its members follow it, one level deeper.
	Group
)

// Field is one value, at any depth.
type Field struct {
	// Name is the key, or for an item of a list its number in brackets.
	Name   string
	InList bool
	Depth  int
	Kind   Kind
	Value  string
}

// Input is a call's input.
type Input struct {
	Fields []Field
	// Rest is the JSON that was not read as fields. It is the whole of anything but an object.
	Rest string
}

// Parse reads an input. Whatever it is given, it loses nothing but the punctuation of JSON.
func Parse(raw string) Input {
	r := reader{rest: raw}
	if !r.skip('{') {
		return Input{Rest: raw}
	}
	r.open = []group{{}}
	for len(r.open) > 0 && len(r.fields) < maxFields {
		if !r.next() {
			return Input{Rest: raw}
		}
	}
	return Input{Fields: r.fields, Rest: strings.Trim(r.rest, blanks)}
}

const blanks = " \t\r\n"

type reader struct {
	rest   string
	fields []Field
	// open holds the objects and lists that have begun and not ended.
	open []group
}

type group struct {
	list    bool
	members int
}

// skip passes a character of punctuation, if that comes next.
func (r *reader) skip(punctuation byte) bool {
	r.rest = strings.TrimLeft(r.rest, blanks)
	if r.rest == "" || r.rest[0] != punctuation {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

// next reads one member of the innermost group, or that group's end. It reports false where the JSON is broken.
func (r *reader) next() bool {
	inside := &r.open[len(r.open)-1]
	if inside.list && r.skip(']') || !inside.list && r.skip('}') {
		r.open = r.open[:len(r.open)-1]
		return true
	}
	if inside.members > 0 && !r.skip(',') {
		return false
	}
	field := Field{Name: "[" + strconv.Itoa(inside.members) + "]", InList: inside.list, Depth: len(r.open) - 1}
	inside.members++
	if !inside.list && (!r.skip('"') || !r.readText(&field.Name) || !r.skip(':')) {
		return false
	}
	whole := r.readValue(&field)
	r.fields = append(r.fields, field)
	return whole
}

func (r *reader) readValue(field *Field) bool {
	switch {
	case r.skip('"'):
		return r.readText(&field.Value)
	case r.skip('{'):
		r.begin(field, "{}")
	case r.skip('['):
		r.begin(field, "[]")
	default:
		end := strings.IndexAny(r.rest, ",]}"+blanks)
		if end <= 0 {
			return false
		}
		field.Kind, field.Value, r.rest = Word, r.rest[:end], r.rest[end:]
	}
	return true
}

func (r *reader) begin(field *Field, brackets string) {
	if r.skip(brackets[1]) {
		field.Kind, field.Value = Word, brackets
		return
	}
	field.Kind = Group
	r.open = append(r.open, group{list: brackets == "[]"})
}

// readText decodes a string whose opening quote has been passed.
func (r *reader) readText(into *string) bool {
	end := closingQuote(r.rest)
	if end < 0 {
		return false
	}
	*into, r.rest = unescape(r.rest[:end]), r.rest[end+1:]
	return true
}

func closingQuote(s string) int {
	for from := 0; ; {
		n := strings.IndexByte(s[from:], '"')
		if n < 0 {
			return -1
		}
		at := from + n
		backslashes := at - len(strings.TrimRight(s[:at], `\`))
		if backslashes%2 == 0 {
			return at
		}
		from = at + 1
	}
}

// escaped gives the character that a backslash and a letter stand for, or 0.
var escaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape keeps an escape that stands for no character, such as half a surrogate pair, as it was written.
func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	decoded := make([]byte, 0, len(s))
	for at := 0; at < len(s); {
		switch {
		case s[at] != '\\' || at+1 == len(s):
			decoded = append(decoded, s[at])
			at++
		case escaped[s[at+1]] != 0:
			decoded = append(decoded, escaped[s[at+1]])
			at += 2
		default:
			r, size := unicodeEscape(s[at:])
			decoded = utf8.AppendRune(decoded, r)
			at += size
		}
	}
	return string(decoded)
}

// unicodeEscape reads \uXXXX, or a pair of them. For anything else it gives the backslash.
func unicodeEscape(s string) (r rune, size int) {
	const one = len(`\u0000`)
	unit := func(at int) rune {
		if len(s) < at+one || s[at:at+2] != `\u` {
			return -1
		}
		n, err := strconv.ParseUint(s[at+2:at+one], 16, 16)
		if err != nil {
			return -1
		}
		return rune(n)
	}
	first := unit(0)
	if first >= 0 && !utf16.IsSurrogate(first) {
		return first, one
	}
	if pair := utf16.DecodeRune(first, unit(one)); pair != utf8.RuneError {
		return pair, 2 * one
	}
	return '\\', 1
}
