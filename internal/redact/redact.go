// Package redact masks keys, tokens and e-mail addresses in JSON. It goes by
// patterns, so it can miss a secret that looks like none of them.
package redact

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

const mask = "[redacted]"

const secretName = `(?:api[_-]?key|access[_-]?key|private[_-]?key|secret|token|password|passwd|passphrase|credential|authorization|cookie)`

var (
	secretField = regexp.MustCompile(`(?i)` + secretName + `(?:[_-]?key)?$`)
	// Each pattern's first group, if it has one, is what stays in front of the mask.
	patterns = []*regexp.Regexp{
		regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`),
		regexp.MustCompile(`(?i)(\b(?:bearer|basic)\s+)[\w.~+/=-]{8,}`),
		regexp.MustCompile(`(?i)(` + secretName + `(?:[_-]?key)?\\?["']?\s*[=:]\s*)(?:"[^"\n]*"|'[^'\n]*'|[^\s"'&;,]{4,})`),
		regexp.MustCompile(`(?i)(--` + secretName + `\s+)[^\s-]\S*`),
		regexp.MustCompile(`\b(?:sk|rk|pk)[-_][\w-]{12,}|\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AIza)[\w-]{12,}|\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`),
		regexp.MustCompile(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
		regexp.MustCompile(`[\pL\pN._%+-]+@[\pL\pN-]+(?:\.[\pL\pN-]+)*\.\pL{2,}`),
	}
	// A URL's password is only a password where an @ follows it.
	urlPassword = regexp.MustCompile(`(?i)(\b[a-z][a-z0-9+.-]*://[^\s:/@]*:)[^\s/]+@`)
)

// Text masks the secrets in a text.
func Text(s string) string {
	s = urlPassword.ReplaceAllString(s, "${1}"+mask+"@")
	for _, pattern := range patterns {
		s = pattern.ReplaceAllString(s, "${1}"+mask)
	}
	return s
}

// JSON masks the secrets in every string of a value, and keeps its shape and order.
func JSON(raw []byte) []byte { return appendValue(nil, gjson.ParseBytes(raw), false) }

func appendValue(out []byte, v gjson.Result, secret bool) []byte {
	switch {
	case v.Type == gjson.String && secret && v.Str != "":
		return gjson.AppendJSONString(out, mask)
	case v.Type == gjson.String:
		return gjson.AppendJSONString(out, Text(v.Str))
	case v.Type != gjson.JSON:
		return append(out, v.Raw...)
	}
	isObject, first := strings.HasPrefix(v.Raw, "{"), true
	out = append(out, v.Raw[0])
	v.ForEach(func(key, value gjson.Result) bool {
		if !first {
			out = append(out, ',')
		}
		if first = false; isObject {
			out = append(gjson.AppendJSONString(out, Text(key.Str)), ':')
		}
		out = appendValue(out, value, secret || isObject && secretField.MatchString(key.Str))
		return true
	})
	if isObject {
		return append(out, '}')
	}
	return append(out, ']')
}
