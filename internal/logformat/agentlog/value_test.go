package agentlog_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/agentlog"
)

func FuzzParserAgreesWithGJSON(f *testing.F) {
	f.Add(`{"a":[1,-2.5e3 , {"b":"x\\","c":"\"\u003cy\n"},[],null,true] , "d" : {} }`)
	f.Add(`{"a":` + strings.Repeat("[", 510) + strings.Repeat("]", 510) + "}")
	f.Add(`{"a":"cut`)
	f.Fuzz(func(t *testing.T, text string) {
		value, err := new(agentlog.Parser).Parse([]byte(text))
		if err != nil {
			return
		}
		if !gjson.Valid(text) {
			t.Fatal("broken JSON was taken")
		}
		compare(t, value, gjson.Parse(strings.TrimSpace(text)))
	})
}

func compare(t *testing.T, got agentlog.Value, want gjson.Result) {
	if string(got.Raw()) != want.Raw || got.Str() != strings.ToValidUTF8(want.Str, "\ufffd") {
		t.Fatalf("got %s, want %s", got.Raw(), want.Raw)
	}
	if start := want.Str[:len(want.Str)/2]; got.IsString() && !strings.ContainsRune(want.Str, '\ufffd') && isASCII(start) && !got.HasPrefix(start) {
		t.Fatalf("%s does not start with %q", want.Raw, start)
	}
	var members []gjson.Result
	if want.Type == gjson.JSON {
		for _, member := range want.ForEach {
			members = append(members, member)
		}
	}
	for member := range got.All() {
		compare(t, member, members[0])
		members = members[1:]
	}
	if len(members) > 0 {
		t.Fatalf("%s lost members", want.Raw)
	}
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}
