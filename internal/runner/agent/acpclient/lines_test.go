package acpclient

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"
)

func FuzzShorten(f *testing.F) {
	for _, seed := range []string{`{"a":"0123456789"}`, `["\u00e9\u00e9\n\\\"x","éééé"]`, `"\`, `{"a":"\ud83d\ude00\ud83d"}`} {
		f.Add([]byte(seed), uint8(3))
	}
	f.Fuzz(func(t *testing.T, line []byte, keep uint8) {
		short := shorten(line, int(keep))
		if json.Valid(line) && !json.Valid(short) || utf8.Valid(line) && json.Valid(line) && !utf8.Valid(short) {
			t.Fatalf("%q became %q", line, short)
		}
		if !bytes.Equal(short, line) && !bytes.Contains(short, []byte(cutMark)) {
			t.Fatalf("%q was cut with no mark: %q", line, short)
		}
	})
}
