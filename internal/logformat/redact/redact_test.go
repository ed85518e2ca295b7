package redact_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/redact"
)

const secret = "Dummy0Dummy1Dummy2Dummy3"

func TestSecretsAreMaskedWhereverTheySit(t *testing.T) {
	for _, format := range []string{
		"sk-ant-api03-%s", `line\nsk-%s`, "\x1b[32msk-ant-%s", "x_ghp_%s", "xoxb-%s", "hf_%s", "eyJhbGciOiJub25lIn0.%s.x",
		"%s@example.com", "mailto:a.%s+x@mail.example.org", "to=%s%%40example.com", "postgres://app:%s@db/x", "redis://:a@%s@host",
		"export ANTHROPIC_API_KEY=%s", "STRIPE_KEY='a %s'", "DB_PASS=%s", "SECRET_KEY_BASE: %s", "?access_token=%s&x=1",
		`{"password": "a \" %s"}`, `curl -d "{\"token\": \"%s\"}"`, `password = "%s`, "x-api-key: %s", "tool --auth-token %s", `tool --password "a %s"`,
		"Authorization: Bearer %s", "authorization: token %s", "Basic %s==", "Cookie: a=b; session=%s", "curl -s -u me:%s host",
		"-----BEGIN OPENSSH PRIVATE KEY-----\n%s\n-----END OPENSSH PRIVATE KEY-----", "-----BEGIN PGP PRIVATE KEY BLOCK-----\n%s",
	} {
		text := fmt.Sprintf(format, secret)
		quoted, _ := json.Marshal(text)
		escaped := strings.ReplaceAll(string(quoted), "D", `\u0044`)
		for _, raw := range []string{string(quoted), `{"a":[{"b":` + escaped + `}]}`, `{` + string(quoted) + `:1}`} {
			if got := string(redact.JSON([]byte(raw))); strings.Contains(got, "ummy") || !json.Valid([]byte(got)) {
				t.Errorf("%s\n gives %s", raw, got)
			}
		}
	}
}

func TestFieldsAreMaskedByTheirName(t *testing.T) {
	for raw, want := range map[string]string{
		`{"apiKey":"a","password":123456,"token":null}`:     `{"apiKey":"[redacted]","password":"[redacted]","token":null}`,
		`{"credentials":{"a":["x"]},"b":"y"}`:               `{"credentials":{"a":["[redacted]"]},"b":"y"}`,
		`[{"value":"x","name":"DB_PASS"},{"value":"y"}]`:    `[{"value":"[redacted]","name":"DB_PASS"},{"value":"y"}]`,
		`{"input_tokens":12,"tokens":{"a_tokens":1},"z":2}`: `{"input_tokens":12,"tokens":{"a_tokens":1},"z":2}`,
	} {
		if got := string(redact.JSON([]byte(raw))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"go test ./... && git log > out", "sevt_01GoLyK6mMiUzaSHcxsFKT68", "basic authentication", "Basic Configuration", "task-management-service",
		"input_tokens: 16199", "npm install lib@1.2.3", "npm_config_registry", "https://example.com:8080/a", "the password is wrong",
	} {
		if got := redact.Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func count(v gjson.Result) int {
	n := 1
	if v.Type == gjson.JSON {
		v.ForEach(func(_, inner gjson.Result) bool { n += count(inner); return true })
	}
	return n
}

func FuzzJSONStaysValidAndLosesItsSecrets(f *testing.F) {
	f.Add(` {"a":["token=\"x", 1.5e3, {"secret":{"b":"\ud83d"}}], "":null} `, `say "`)
	f.Fuzz(func(t *testing.T, raw, around string) {
		if got := redact.Text(around + " sk-ant-" + secret + " " + secret + "@example.com " + around); strings.Count(got, secret) > 2*strings.Count(around, secret) {
			t.Errorf("a secret is left in %q", got)
		}
		if !json.Valid([]byte(raw)) {
			return
		}
		if got := redact.JSON([]byte(raw)); !json.Valid(got) || count(gjson.ParseBytes(got)) != count(gjson.Parse(raw)) {
			t.Errorf("%s gives %s", raw, got)
		}
	})
}
