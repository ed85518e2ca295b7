package intake

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"blaiseboard/internal/sys/textfile"
)

// Decode reads a request's body. An empty body reads as {}.
func Decode(body []byte, request any) error {
	body, notText := textfile.Decode(body)
	body = bytes.TrimSpace(body)
	switch {
	case len(body) == 0:
		return nil
	case notText != nil:
		return Invalid("the body is not UTF-8 text")
	case TooDeep(body):
		return Invalid("the body is nested deeper than the limit of %d", MaxDepth)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(request)
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax):
		return Invalid("the body is not JSON: %v, at byte %d", err, syntax.Offset)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Invalid("the body is not JSON: it ends too soon")
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return Invalid("%s: cannot be a JSON %s", mistyped.Field, mistyped.Value)
	case errors.As(err, &mistyped):
		return Invalid("the body must be a JSON object")
	case err != nil:
		return Invalid("%.200s", strings.TrimPrefix(err.Error(), "json: "))
	case decoder.InputOffset() < int64(len(body)):
		return Invalid("the body goes on after its JSON, at byte %d", decoder.InputOffset())
	}
	return nil
}

// TooDeep reports whether JSON is nested past MaxDepth.
func TooDeep(body []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(body) && depth <= MaxDepth; i++ {
		switch c := body[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > MaxDepth
}
