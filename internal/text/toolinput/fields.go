// Package toolinput reads a call's input for a person: every field in order, with its text
// decoded, and what kind of call the fields make. It keeps both of two fields with the same name.
package toolinput

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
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
	decoder := jsontext.NewDecoder(bytes.NewBufferString(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, _ := decoder.ReadToken(); token.Kind() != '{' {
		return Input{Rest: raw}
	}
	var fields []Field
	for decoder.StackDepth() > 0 && len(fields) < maxFields {
		var err error
		if next := decoder.PeekKind(); next == '}' || next == ']' {
			_, err = decoder.ReadToken()
		} else {
			fields = append(fields, Field{})
			err = fields[len(fields)-1].read(decoder)
		}
		if err != nil {
			return Input{Rest: raw}
		}
	}
	return Input{Fields: fields, Rest: strings.Trim(raw[decoder.InputOffset():], " \t\r\n")}
}

// read reads one member of the innermost object or list. Of a group it reads only the start.
func (f *Field) read(decoder *jsontext.Decoder) error {
	inside, members := decoder.StackIndex(decoder.StackDepth())
	f.Depth, f.InList = decoder.StackDepth()-1, inside == '['
	if f.InList {
		f.Name = "[" + strconv.FormatInt(members, 10) + "]"
	} else {
		name, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		f.Name = unescape(string(name[1 : len(name)-1]))
	}
	opener := decoder.PeekKind()
	if opener != '{' && opener != '[' {
		value, err := decoder.ReadValue()
		if value.Kind() == '"' {
			f.Value = unescape(string(value[1 : len(value)-1]))
		} else {
			f.Kind, f.Value = Word, string(value)
		}
		return err
	}
	f.Kind = Group
	_, err := decoder.ReadToken()
	if closer := decoder.PeekKind(); err == nil && (closer == '}' || closer == ']') {
		f.Kind, f.Value = Word, string([]byte{byte(opener), byte(closer)})
		_, err = decoder.ReadToken()
	}
	return err
}

// escaped gives the character that a backslash and a letter stand for, or 0.
var escaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape keeps an escape that stands for no character, such as half a surrogate pair, as it was written. The libraries replace or drop it.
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
