package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// Limits on a request. A field that the runner does not know is refused, since
// passing over it would hide that it has no effect.
const (
	MaxDepth         = 32
	MaxEventsPerSend = 100
	MaxTitleBytes    = 2000
	MaxMetadataKeys  = 16
	MaxMetadataBytes = 1024
)

// CreateRequest asks for a session.
type CreateRequest struct {
	// ID is chosen by the runner, unless a caller in the same process sets it.
	ID            string            `json:"-"`
	Agent         AgentRef          `json:"agent"`
	EnvironmentID string            `json:"environment_id"`
	Title         string            `json:"title"`
	Budget        *Budget           `json:"budget"`
	Metadata      map[string]string `json:"metadata"`
	InitialEvents []Input           `json:"initial_events"`
	Resources     []json.RawMessage `json:"resources"`
	VaultIDs      []string          `json:"vault_ids"`
}

// UpdateRequest changes a session. A null metadata value removes its key.
type UpdateRequest struct {
	Title    Optional[string]   `json:"title"`
	Budget   Optional[Budget]   `json:"budget"`
	Metadata map[string]*string `json:"metadata"`
}

// SendRequest carries inputs for a session.
type SendRequest struct {
	Events []Input `json:"events"`
}

// AgentRef is an agent's id, which the wire gives bare or in an object.
type AgentRef string

// UnmarshalJSON reads either form.
func (a *AgentRef) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) == nil {
		return nil
	}
	var ref struct{ ID, Type string }
	if json.Unmarshal(data, &ref) != nil || ref.Type != "agent" {
		return errors.New(`agent: must be an id, or an object of type "agent"`)
	}
	*a = AgentRef(ref.ID)
	return nil
}

// CheckLabels refuses a title or metadata that is past its limit.
func CheckLabels(title string, metadata map[string]string) error {
	if len(title) > MaxTitleBytes {
		return Invalid("title: longer than the limit of %d bytes", MaxTitleBytes)
	}
	if len(metadata) > MaxMetadataKeys {
		return Invalid("metadata: more than the limit of %d keys", MaxMetadataKeys)
	}
	for key, value := range metadata {
		if len(key)+len(value) > MaxMetadataBytes {
			return Invalid("metadata.%.64s: longer than the limit of %d bytes", key, MaxMetadataBytes)
		}
	}
	return nil
}

// Decode reads a request's body. An empty body reads as {}.
func Decode(body []byte, request any) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch {
	case len(body) == 0:
		return nil
	case !utf8.Valid(body):
		return Invalid("the body is not UTF-8")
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
