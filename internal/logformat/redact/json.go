package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/text/safetext"
)

var secretField = regexp.MustCompile(`(?i:` + secretName + `s?)$|` + secretVariable + `$`)

// protocolFields hold an event's ids, times and amounts. A team's pattern for a number must not break those.
var protocolFields = strings.Fields(`id type processed_at tool_use_id custom_tool_use_id mcp_tool_use_id
	session_thread_id model_request_start_id evaluated_permission stop_reason usage model_usage budget`)

// LearnEvent notes the secrets in an event.
func (m *Masker) LearnEvent(raw []byte) {
	w := walk{
		text: func(text string) string {
			m.LearnText(text)
			return text
		},
		secret: func(value string, kind Kind) string {
			m.learn(value, kind, true)
			return value
		},
	}
	w.value(gjson.ParseBytes(raw), place{top: true})
}

// Event masks the secrets in every string of an event, and keeps its shape and order.
func (m *Masker) Event(raw []byte) []byte {
	w := walk{text: m.Text, secret: func(value string, kind Kind) string { return m.mask(value, kind, true) }, out: make([]byte, 0, len(raw))}
	w.value(gjson.ParseBytes(raw), place{top: true})
	return w.out
}

// walk copies a JSON value, with each string passed through text, or through secret where its field's name says that it is one.
type walk struct {
	text   func(text string) string
	secret func(value string, kind Kind) string
	out    []byte
}

// place is where a value stands.
type place struct {
	top   bool
	field string
	// kind is set under a field that is named like a secret.
	kind Kind
}

type member struct{ key, value gjson.Result }

func (w *walk) value(v gjson.Result, at place) {
	// A number under a plural name, such as input_tokens, is a count.
	isSecretNumber := at.kind != "" && v.Type == gjson.Number && !strings.HasSuffix(strings.ToLower(at.field), "s")
	switch {
	case isSecretNumber:
		w.out = safetext.AppendQuote(w.out, w.secret(v.Raw, at.kind))
	case v.Type == gjson.Number && hasManyDigits(v.Raw):
		w.replace(v, v.Raw, w.text(v.Raw))
	case at.kind != "" && v.Str != "" && !isPlaceholder(v.Str):
		scheme, value := cutScheme(v.Str)
		w.replace(v, v.Str, scheme+w.secret(value, at.kind))
	case v.Type == gjson.String:
		w.replace(v, v.Str, w.text(v.Str))
	case v.IsObject():
		w.object(v, at)
	case v.IsArray():
		w.array(v, at)
	default:
		w.out = append(w.out, v.Raw...)
	}
}

// cutScheme leaves "Bearer " readable, so that the token after it gets the placeholder that it has elsewhere.
func cutScheme(value string) (scheme, rest string) {
	for _, scheme := range []string{"Bearer ", "Basic "} {
		if rest, found := strings.CutPrefix(value, scheme); found && rest != "" && !isPlaceholder(rest) {
			return scheme, rest
		}
	}
	return "", value
}

func (w *walk) replace(v gjson.Result, before, after string) {
	if before == after {
		w.out = append(w.out, v.Raw...)
		return
	}
	w.out = safetext.AppendQuote(w.out, after)
}

func (w *walk) array(v gjson.Result, at place) {
	at.top = false
	w.out = append(w.out, '[')
	previous := ""
	for i, item := range v.Array() {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		inner := at
		// A command may be a list of arguments, such as ["--token", "abc"].
		if strings.HasPrefix(previous, "--") && namesSecret(previous) {
			inner.kind = kindNamed(previous)
		}
		w.value(item, inner)
		previous = item.Str
	}
	w.out = append(w.out, ']')
}

func (w *walk) object(v gjson.Result, at place) {
	var members []member
	// Headers and variables are often listed as {"name": ..., "value": ...}.
	name := ""
	v.ForEach(func(key, value gjson.Result) bool {
		members = append(members, member{key, value})
		if (strings.EqualFold(key.Str, "name") || strings.EqualFold(key.Str, "key")) && namesSecret(value.Str) {
			name = value.Str
		}
		return true
	})
	w.out = append(w.out, '{')
	for i, m := range members {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		if at.top && slices.Contains(protocolFields, m.key.Str) {
			w.out = append(w.out, m.key.Raw+":"+m.value.Raw...)
			continue
		}
		w.key(m.key)
		w.out = append(w.out, ':')
		inner := place{field: m.key.Str, kind: at.kind}
		if namesSecret(m.key.Str) {
			inner.kind = kindNamed(m.key.Str)
		} else if name != "" && strings.EqualFold(m.key.Str, "value") {
			inner.kind = kindNamed(name)
		}
		w.value(m.value, inner)
	}
	w.out = append(w.out, '}')
}

// key skips the commonest keys, which hold no secret.
func (w *walk) key(key gjson.Result) {
	switch key.Str {
	case "content", "input", "command", "text", "type", "name", "is_error", "file_path":
		w.out = append(w.out, key.Raw...)
	default:
		w.replace(key, key.Str, w.text(key.Str))
	}
}

func namesSecret(field string) bool {
	return holdsAny(strings.ToLower(field), nameHints) && secretField.MatchString(field)
}
