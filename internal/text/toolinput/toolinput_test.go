package toolinput_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"blaiseboard/internal/text/toolinput"
)

func TestForms(t *testing.T) {
	for raw, want := range map[string]toolinput.Form{
		`{"command":"ls","timeout":5}`:                          toolinput.Command,
		`{"command":"ls","comm\u0061nd":"rm"}`:                  toolinput.Other,
		`{"command":["ls"]}`:                                    toolinput.Other,
		`{"options":{"command":"ls"}}`:                          toolinput.Other,
		`{"command":"create","path":"a","file_text":""}`:        toolinput.Write,
		`{"file_path":"a","old_string":"b","new_string":"c"}`:   toolinput.Edit,
		`{"path":"a","insert_line":3,"new_str":"not the file"}`: toolinput.Other,
	} {
		if got := toolinput.ShapeOf(raw).Form; got != want {
			t.Errorf("%s: got form %d, want %d", raw, got, want)
		}
	}
}

func TestNothingIsLostBesideABrokenEscapeOrInBrokenJSON(t *testing.T) {
	if got := toolinput.Parse(`{"a":"\ud800\u0041\ud83d\ude00\\"}`).Text("a"); got != `\ud800A😀\` {
		t.Errorf("got %q", got)
	}
	for _, raw := range []string{`[1]`, `"text"`, `{"a":"b`, `{"a":1 "b":2}`, `{"a":}`} {
		if got := toolinput.Parse(raw); got.Rest != raw || len(got.Fields) > 0 {
			t.Errorf("%s: got %+v", raw, got)
		}
	}
}

func FuzzTheStringsAreThoseOfEncodingJSON(f *testing.F) {
	f.Add(`{"a" : [1, {"b":"c\n\u0026\"\\"}, [], {}], "a":null, "":""}`)
	f.Add(`{"a":"\u12`)
	f.Fuzz(func(t *testing.T, raw string) {
		input := toolinput.Parse(raw)
		isObject := json.Valid([]byte(raw)) && strings.HasPrefix(strings.TrimSpace(raw), "{")
		// The library replaces what is not text, where we keep it.
		if !isObject || !utf8.ValidString(raw) || strings.Contains(strings.ToLower(raw), `\ud`) || len(raw) > 10_000 {
			return
		}
		var got, want []string
		for _, field := range input.Fields {
			if !field.InList {
				got = append(got, field.Name)
			}
			if field.Kind == toolinput.Text {
				got = append(got, field.Value)
			}
		}
		decoder := json.NewDecoder(strings.NewReader(raw))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if text, isText := token.(string); isText {
				want = append(want, text)
			}
		}
		if !slices.Equal(got, want) || input.Rest != "" {
			t.Errorf("got %q and %q, want %q", got, input.Rest, want)
		}
	})
}
