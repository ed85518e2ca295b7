package jsonsplit_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"blaiseboard/internal/protocol/jsonsplit"
)

func trickle(text string) *jsonsplit.Reader {
	return jsonsplit.NewReader(iotest.OneByteReader(strings.NewReader(text)), 0)
}

func TestPage(t *testing.T) {
	for text, want := range map[string]string{
		"{\"next_page\":\"p\",\"data\":[\n{\"a\":\"]\\\"}\"},\n\n[1]],\"more\":true}": `2:{"a":"]\"}"} 4:[1] next "p" <nil>`,
		`{"data":[],"next_page":null}`: `next "" <nil>`,
		`{"data": null }`:              `next "" <nil>`,
		`{"data":"sorry"}`:             `next "" not a page: it has no "data" list`,
		`{"error":{}}`:                 `next "" not a page: it has no "data" list`,
		`<html>`:                       `next "" not a page: it has no "data" list`,
		`{"data":[{}]`:                 `1:{} next "" the JSON is cut short`,
		`{"data":[{} {}]}`:             `1:{} next "" invalid JSON: expected , or ] but found "{"`,
		`{"data":[] "next_page":"p"}`:  `next "" invalid JSON: expected , or } but found "\""`,
		`{{}:1}`:                       `next "" invalid JSON: expected a field's name but found "{}"`,
	} {
		got := ""
		next, err := trickle(text).Page(func(raw []byte, line int, _ bool) error {
			got += fmt.Sprintf("%d:%s ", line, raw)
			return nil
		})
		got += fmt.Sprintf("next %q %v", next, err)
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestArrayGoesOnPastAnOversizedElement(t *testing.T) {
	r := jsonsplit.NewReader(strings.NewReader(`[{"a":"`+strings.Repeat("x", jsonsplit.Limit+2<<20)+`"},{"b":1}]`), 4096)
	r.SkipUpTo = 2 * jsonsplit.Limit
	var got []string
	err := r.Array(func(raw []byte, _ int, tooLarge bool) error {
		got = append(got, fmt.Sprintf("%.7s %v", raw, tooLarge))
		return nil
	})
	if err != nil || !slices.Equal(got, []string{`{"a":"x true`, `{"b":1} false`}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzArrayAgreesWithTheStandardDecoder(f *testing.F) {
	f.Add(`[{"a":"\\\"]"}, [1,[2]], "x", -1.5e3 , true,null]`)
	f.Fuzz(func(t *testing.T, text string) {
		var got, want []json.RawMessage
		err := trickle(text).Array(func(raw []byte, _ int, _ bool) error {
			if len(raw) == 0 || !strings.Contains(text, string(raw)) {
				t.Errorf("%q is not a piece of the text", raw)
			}
			got = append(got, bytes.Clone(bytes.TrimSpace(raw)))
			return nil
		})
		if json.Unmarshal([]byte(text), &want) == nil && want != nil && (err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want)) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}

func FuzzLinesLoseNothing(f *testing.F) {
	f.Add("a\r\n\nbb\nlast")
	f.Fuzz(func(t *testing.T, text string) {
		r, number := trickle(text), 0
		for want := range strings.Lines(text) {
			if cut, ended := strings.CutSuffix(want, "\n"); ended {
				want = strings.TrimSuffix(cut, "\r")
			}
			number++
			if r.LineNumber() != number {
				t.Fatalf("line %d is numbered %d", number, r.LineNumber())
			}
			if got, err := r.Line(); err != nil || string(got) != want {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
		}
		if _, err := r.Line(); !errors.Is(err, io.EOF) {
			t.Errorf("at the end: %v", err)
		}
	})
}
