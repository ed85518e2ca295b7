// Package redact masks keys, tokens and e-mail addresses in JSON. It goes by
// patterns, so it can miss a secret that looks like none of them.
package redact

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/text/safetext"
)

const mask = "[redacted]"

const (
	secretName = `(?:api[_-]?key|access[_-]?key|private[_-]?key|secret|token|password|passwd|passphrase|credential|authorization|cookie)(?:[_-]?key)?`
	// secretVariable is a name in capitals, such as STRIPE_KEY or DB_PASS.
	secretVariable = `(?:[A-Z0-9]_(?:KEY|PASS|PWD)|SECRET|TOKEN|PASSWORD)(?:_[A-Z0-9_]+)?`
	// assigned leads from a name to its value, through the escaped quotes of JSON within a command.
	assigned    = `\\*["']?[ \t]*[=:][ \t]*`
	secretValue = `(?:\\+"[^"\n]*"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|["']?[^\s"'&;,]{4,})`
)

var (
	secretField = regexp.MustCompile(`(?i:` + secretName + `s?)$|` + secretVariable + `$`)
	// Each pattern's first group, if it has one, is what stays in front of the mask.
	patterns = []*regexp.Regexp{
		regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$)`),
		regexp.MustCompile(`(?i)((?:authorization|cookie):[ \t]*)[^\s"'\\][^\n"'\\]*`),
		regexp.MustCompile(`((?i:\bbearer)\s+)[\w.~+/=-]{8,}`),
		regexp.MustCompile(`(\bBasic\s+)[\w+/]{3,}[A-Z0-9][\w+/]{3,}=*`),
		regexp.MustCompile(`((?:(?i:` + secretName + `)|` + secretVariable + `)` + assigned + `)` + secretValue),
		regexp.MustCompile(`(?i)(--[\w-]*` + secretName + `\s+)(?:"[^"\n]*"|'[^'\n]*'|[^\s-]\S*)`),
		regexp.MustCompile(`(\bcurl\b[^\n]*?\s(?:-u|--user)[ =]?["']?[^\s:]*:)[^\s"']+`),
		// These prefixes are plain enough to count even straight after a letter, as in \n or a colour code.
		regexp.MustCompile(`(?:sk-ant-|sk-proj-|[sr]k_live_|gh[pousr]_[A-Za-z0-9]{8}|github_pat_|glpat-|xox[a-z]-|AIza)[\w-]{8,}|(?:AKIA|ASIA)[0-9A-Z]{16}\b`),
		regexp.MustCompile(`(\b|\\[nrt])(?:(?:sk|rk|pk)[-_][\w-]{12,}|(?:npm|hf)_[A-Za-z0-9]{12,})`),
		regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
		regexp.MustCompile(`[\pL\pN._%+-]+(?:@|%40)[\pL\pN-]+(?:\.[\pL\pN-]+)*\.\pL{2,}`),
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
func JSON(raw []byte) []byte { return appendValue(nil, gjson.ParseBytes(raw), "", false) }

// appendValue takes the name of the value's field, and whether that or one around it is a secret's.
func appendValue(out []byte, v gjson.Result, field string, secret bool) []byte {
	switch {
	// A number under a plural name, such as input_tokens, is a count.
	case secret && (v.Str != "" || v.Type == gjson.Number && !strings.HasSuffix(strings.ToLower(field), "s")):
		return append(out, safetext.Quote(mask)...)
	case v.Type == gjson.String:
		return append(out, safetext.Quote(Text(v.Str))...)
	case v.Type != gjson.JSON:
		return append(out, v.Raw...)
	}
	isObject, first := v.IsObject(), true
	// Headers and variables are often listed as {"name": ..., "value": ...}.
	namesSecret := isObject && (secretField.MatchString(v.Get("name").Str) || secretField.MatchString(v.Get("key").Str))
	out = append(out, v.Raw[0])
	v.ForEach(func(key, value gjson.Result) bool {
		if !first {
			out = append(out, ',')
		}
		first = false
		if isObject {
			out, field = append(append(out, safetext.Quote(Text(key.Str))...), ':'), key.Str
		}
		out = appendValue(out, value, field, secret || secretField.MatchString(field) || namesSecret && field == "value")
		return true
	})
	if isObject {
		return append(out, '}')
	}
	return append(out, ']')
}
