package acpcall

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
)

// fields is a call's input, in the agent's order. A key that the agent gave twice stays twice.
type fields []field

type field struct {
	key   string
	value gjson.Result
}

func fieldsOf(object gjson.Result) fields {
	var all fields
	for key, value := range object.ForEach {
		all = append(all, field{key.Str, value})
	}
	return all
}

func (f fields) index(keys ...string) int {
	for _, key := range keys {
		if i := slices.IndexFunc(f, func(given field) bool { return given.key == key }); i >= 0 {
			return i
		}
	}
	return -1
}

func (f fields) has(keys ...string) bool { return f.index(keys...) >= 0 }

// text returns the first of these fields, and whether it is there and is text.
func (f fields) text(keys ...string) (string, bool) {
	i := f.index(keys...)
	if i < 0 {
		return "", false
	}
	return f[i].value.Str, f[i].value.Type == gjson.String
}

// hasText reports whether some field's value is exactly this text.
func (f fields) hasText(text string) bool {
	return slices.ContainsFunc(f, func(given field) bool { return given.value.Type == gjson.String && given.value.Str == text })
}

// freeKey returns key, or a longer one if the agent uses that itself.
func (f fields) freeKey(key string) string {
	for f.has(key) {
		key += "_"
	}
	return key
}

func (f *fields) add(key string, value any) {
	encoded, _ := wire.Encode(value) // Only text and JSON that was already read come here.
	*f = append(*f, field{f.freeKey(key), gjson.ParseBytes(encoded)})
}

// rename gives fields our names. One that would then stand twice with the same value stands once.
func (f fields) rename(names map[string]string) fields {
	var renamed fields
	for _, given := range f {
		ours := names[given.key]
		switch i := renamed.index(ours); {
		case ours == "":
		case i >= 0 && sameJSON(renamed[i].value.Raw, given.value.Raw):
			continue
		case i < 0 && !f.has(ours):
			given.key = ours
		}
		renamed = append(renamed, given)
	}
	return renamed
}

func (f fields) encode() json.RawMessage {
	members := make([]string, len(f))
	for i, given := range f {
		members[i] = string(gjson.AppendJSONString(nil, given.key)) + ":" + given.value.Raw
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}
