package model

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// Nullable is a word that JSON gives as null when it is empty.
type Nullable[T ~string] struct{ Value T }

// MarshalJSON writes the word, or null.
func (n Nullable[T]) MarshalJSON() ([]byte, error) {
	if n.Value == "" {
		return []byte("null"), nil
	}
	return gjson.AppendJSONString(make([]byte, 0, len(n.Value)+2), string(n.Value)), nil
}

// UnmarshalJSON reads a word, or null.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error {
	n.Value = ""
	return json.Unmarshal(data, &n.Value)
}
