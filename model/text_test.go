package model

import (
	"testing"

	"github.com/tidwall/gjson"
)

func FuzzTheQuickWayToAMessagesTextAgreesWithGJSON(f *testing.F) {
	f.Add(`{"a":[1],"content" : [ {"type":"text","text":"a\n\"b\"\\\/\t"} ],"type":"x"}`)
	f.Add(`{"content":[{"text":"\u00e9\b","text":"second"}],"type":"x"}`)
	f.Add(`{"content":[{"text":"one"},{"text":"two"}],"type":"x"}`)
	f.Fuzz(func(t *testing.T, raw string) {
		text := onlyText([]byte(raw))
		if _, err := Decode([]byte(raw)); err != nil || text == nil {
			return
		}
		blocks := gjson.Get(raw, "content").Array()
		if len(blocks) != 1 || blocks[0].Get("text").Str != unquote(text) {
			t.Errorf("got %q of %v", unquote(text), blocks)
		}
	})
}
