package jsonsplit

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// Item takes one element of an array, which starts on the given line. Where
// the element is past the limit, raw is its start and tooLarge is set.
type Item func(raw []byte, line int, tooLarge bool) error

// ErrNotPage is returned for anything but an object with a "data" list.
var ErrNotPage = errors.New(`not a page: it has no "data" list`)

// Array hands over each element of the array that comes next.
func (r *Reader) Array(each Item) error {
	if !r.Take('[') {
		return r.expected("[")
	}
	for !r.Take(']') {
		r.Peek()
		line := r.LineNumber()
		raw, err := r.Value()
		if err != nil && !errors.Is(err, ErrTooLarge) {
			return err
		}
		if err := each(raw, line, err != nil); err != nil {
			return err
		}
		if next, _ := r.Peek(); !r.Take(',') && next != ']' {
			return r.expected(", or ]")
		}
	}
	return nil
}

// Page hands over each element of the page that comes next, and returns its cursor.
func (r *Reader) Page(each Item) (next string, err error) {
	if !r.Take('{') {
		return "", errors.Join(r.Err(), ErrNotPage)
	}
	sawData := false
	for !r.Take('}') {
		raw, err := r.Value()
		if err != nil {
			return "", err
		}
		if raw[0] != '"' {
			return "", fmt.Errorf("invalid JSON: expected a field's name but found %.20q", raw)
		}
		key := gjson.ParseBytes(raw).Str
		if !r.Take(':') {
			return "", r.expected(":")
		}
		if c, _ := r.Peek(); key == "data" && c == '[' {
			sawData = true
			err = r.Array(each)
		} else {
			raw, err = r.Value()
			switch key {
			case "next_page":
				next = gjson.ParseBytes(raw).Str
			case "data":
				sawData = string(bytes.TrimSpace(raw)) == "null"
			}
		}
		if err != nil {
			return "", err
		}
		if after, _ := r.Peek(); !r.Take(',') && after != '}' {
			return "", r.expected(", or }")
		}
	}
	if !sawData {
		return "", ErrNotPage
	}
	return next, nil
}

func (r *Reader) expected(what string) error {
	c, ok := r.Peek()
	if !ok {
		return r.cutShort()
	}
	return fmt.Errorf("invalid JSON: expected %s but found %q", what, string([]byte{c}))
}
