package redact_test

import (
	"encoding/json"
	"fmt"
	"regexp"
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
		`os.environ["API_KEY"] = "%s"`, `ENV['DB_PASS'] = '%s'`, `password := "%s"`, "token := `%s`", `password => '%s'`, `'password' => "%s"`,
		`password: str = "%s"`, `const apiKey: Option<&str> = "%s"`, `var password string = "%s"`, `if password == "%s" {`, `secret = b"%s"`,
		`os.Setenv("API_TOKEN", "%s")`, `user.setPassword("%s")`, "API_TOKEN ?= %s",
		"- name: DB_PASSWORD\n  value: %s", "- name: API_TOKEN\r\n  value: \"%s\"", `<add key="ApiKey" value="%s"/>`, `{"name": "DB_PASS", "value": "%s"}`,
		"password: |\n  %s", "ENV API_TOKEN %s", "setenv DB_PASS '%s'", "set -gx API_KEY %s",
		"<password>%s</password>", "<db:Password type=\"x\">\n  %s\n</db:Password>", "<token><![CDATA[%s]]></token>",
		"mysql -u root -p%s shop", "mysqldump -h db \\\n  -p'%s' shop", "sshpass -p %s ssh host", "docker login -u me -p %s", "redis-cli -a %s ping",
		"aws configure set aws_secret_access_key %s", "npm config set //registry.example.com/:_authToken %s",
		"postgres://app:a/%s@db/x", "https://me:%s/b+c@git.example.com/x", "CREATE USER a IDENTIFIED BY '%s'", "machine example.com login me password %s",
		"https://hooks.slack.com/services/T0/B0/%s", "whsec_%s", "https://example.com/a?sv=1&sig=%s",
		"DB_PASSWORD=k9&%s", "DB_PASSWORD=&9%s", "password: Xy,%s", "password: a;%s", "password: it's%s", "**Password:** %s", "**Password**: `%s`", "API key: %s",
		"${POSTGRES_PASSWORD:-%s}", "PASSWORD: ${PW:-%s}", `DB_PASSWORD: "${DB_PASSWORD-%s}"`, "secret_key_base: %s", "db_pass = %s", "Server=a;Pwd=%s;Db=b",
		"    client-key-data: %s", `{"auths":{"r":{"auth": "%s=="}}}`, "//r.example.com/:_auth=%s", "auth: {user: 'a', pass: '%s'}", "encryption_key: %s",
		"+  - name: DB_PASSWORD\n+    value: %s", "   - name: API_TOKEN\n-    value: old-one\n+    value: %s", "  7\t- name: DB_PASS\n  8\t  value: %s",
		`{"name":"DB_PASS","value":"%s"}`, "+password: |\n+  %s", "<token><![CDATA[a<b %s]]></token>", "?token=abcd&secret=%s",
		"The password is %s.", "| API key | `%s` |", "dbPass = '%s'", "password: 'it''s %s'", "DB_PASSWORD=k9&abc=%s", "password: Xy12,Zq:%s",
	} {
		text := fmt.Sprintf(format, secret)
		quoted, _ := json.Marshal(text)
		escaped := strings.ReplaceAll(string(quoted), "D", `\u0044`)
		for _, raw := range []string{string(quoted), `{"a":[{"b":` + escaped + `}]}`, `{` + string(quoted) + `:1}`} {
			if got := string(redact.New().Event([]byte(raw))); strings.Contains(got, "ummy") || !json.Valid([]byte(got)) {
				t.Errorf("%s\n gives %s", raw, got)
			}
		}
	}
}

func TestFieldsAreMaskedByTheirName(t *testing.T) {
	for raw, want := range map[string]string{
		`{"apiKey":"a","password":123456,"token":null}`:     `{"apiKey":"[redacted-token-1]","password":"[redacted-password-1]","token":null}`,
		`{"credentials":{"a":["x"]},"b":"y"}`:               `{"credentials":{"a":["[redacted-secret-1]"]},"b":"y"}`,
		`[{"value":"x","name":"DB_PASS"},{"value":"y"}]`:    `[{"value":"[redacted-password-1]","name":"DB_PASS"},{"value":"y"}]`,
		`{"input_tokens":12,"tokens":{"a_tokens":1},"z":2}`: `{"input_tokens":12,"tokens":{"a_tokens":1},"z":2}`,
	} {
		if got := string(redact.New().Event([]byte(raw))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"go test ./... && git log > out", "sevt_01GoLyK6mMiUzaSHcxsFKT68", "basic authentication", "Basic Configuration", "task-management-service",
		"input_tokens: 16199", "npm install lib@1.2.3", "npm_config_registry", "https://example.com:8080/a", "the password is wrong",
		"https://example.com:8080/@me", "mysql -u root -p shop", "mkdir -p out", "git@example.com:shop/api.git", `token = os.environ["TOKEN"]`,
		"PASSWORD=$DB_PASSWORD", "token: ${{ secrets.TOKEN }}", "password: string", "order 4242424242424241", "at 1766692800000", "0.4242424242424242",
		"the token is 3600 s old", "| Token | Meaning |", "--- PASS: TestTotal", "PWD=/srv/shop", `{"auth": "required"}`, "token = &Token{}", "${DB_PASSWORD:-}", "${A_TOKEN:-$OTHER}", "f(password=pw, user=u)", "?token=&page=2",
	} {
		if got := redact.New().Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAValueWithNoQuotesEndsWhereItsListGoesOn(t *testing.T) {
	for text, want := range map[string]string{
		"/a?access_token=abc123&x=1":        "/a?access_token=[redacted-token-1]&x=1",
		"Server=a;Pwd=abc123;Db=b":          "Server=a;Pwd=[redacted-password-1];Db=b",
		"password=abc123&user=ann":          "password=[redacted-password-1]&user=ann",
		"curl -d 'token=abc123' host":       "curl -d 'token=[redacted-token-1]' host",
		"export A_TOKEN=abc123; make":       "export A_TOKEN=[redacted-token-1]; make",
		"A_TOKEN=abc123&& make":             "A_TOKEN=[redacted-token-1]&& make",
		"**Password:** abc123, as before":   "**Password:** [redacted-password-1], as before",
		"A_SECRET: ${A_SECRET:-abc123} end": "A_SECRET: ${A_SECRET:-[redacted-secret-1]} end",
	} {
		if got := redact.New().Text(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	if got := string(redact.New().Event([]byte(`{"auth":"YW5uOmh1bnRlcjI=","b":{"auth":"required"}}`))); got != `{"auth":"[redacted-token-1]","b":{"auth":"required"}}` {
		t.Errorf("got %s", got)
	}
}

func TestACutAtAnyPlaceLeavesNoPartOfASecret(t *testing.T) {
	for _, format := range []string{
		"use postgres://app:%s@db/shop now", `run tool --password "Dummy9 %s" now`, "mysql -p%s shop", "key ghp_%s now", "<password>Dummy9 %s</password>",
		`curl -d "{\"token\": \"Dummy9 %s\"}"`, "write to %s@example.com now", "Authorization: Bearer %s",
	} {
		whole := fmt.Sprintf(format, secret)
		taught := redact.New()
		taught.LearnText(whole)
		for end := range len(whole) {
			cut := whole[:end]
			for _, got := range []string{redact.Policy{}.Gist(cut + "…; and more"), redact.New().Title(cut + "…"), taught.TitleWithout(cut + "...")} {
				if strings.Contains(got, "Du") {
					t.Errorf("%q became %q", cut, got)
				}
			}
			if got := taught.Title(cut); strings.Contains(got, "Dummy0") {
				t.Errorf("with no mark, %q became %q", cut, got)
			}
		}
	}
	masker := redact.New()
	masker.LearnText("use postgres://app:" + secret + "@db")
	if got := masker.Title("use postgres://app:"+secret[:15]+"…") + masker.Text(secret); got != "use postgres://app:[redacted-password-1]…[redacted-password-1]" {
		t.Errorf("got %q", got)
	}
}

func TestCardNumbersAreMasked(t *testing.T) {
	for _, number := range []string{"4242424242424242", "4242 4242 4242 4242", "5555-5555-5555-4444", "3782 822463 10005"} {
		if got := redact.New().Text("paid with " + number + "."); got != "paid with [redacted-card-1]." {
			t.Errorf("got %q", got)
		}
	}
	if got := string(redact.New().Event([]byte(`{"pan":4242424242424242}`))); got != `{"pan":"[redacted-card-1]"}` {
		t.Errorf("got %s", got)
	}
}

func TestOneSecretHasOnePlaceholderEvenWhereNothingNamesIt(t *testing.T) {
	texts := []string{
		"echo hunter2x | login", "DB_PASS=hunter2x psql postgres://app:hunter2x@db.example.com/shop", "password: postgres", "postgres is up",
		"Authorization: Bearer abc123def456", "TOKEN=abc123def456", "a@example.com b@example.com a@example.com [redacted-email-1]",
	}
	want := []string{
		"echo [redacted-password-1] | login", "DB_PASS=[redacted-password-1] psql postgres://app:[redacted-password-1]@db.example.com/shop",
		"password: [redacted-password-2]", "postgres is up", "Authorization: Bearer [redacted-token-1]", "TOKEN=[redacted-token-1]",
		"[redacted-email-2] [redacted-email-3] [redacted-email-2] [redacted-email-1]",
	}
	masker := redact.New()
	for _, text := range texts {
		masker.LearnText(text)
	}
	for i, text := range texts {
		got := masker.Text(text)
		if again := redact.New().Text(got); got != want[i] || again != got {
			t.Errorf("got %q, and masked again %q", got, again)
		}
	}
	if got := fmt.Sprint(masker.Report()); got != "[{password 2 4} {email 2 3} {token 1 2}]" {
		t.Errorf("the report is %s", got)
	}
}

func TestALongSecretIsMaskedWhereNothingNamesIt(t *testing.T) {
	long := strings.Repeat(secret, 40)
	masker := redact.New()
	masker.LearnText("token=" + long)
	if got := masker.Text("echo " + long + " | login; token=" + long); got != "echo [redacted-token-1] | login; token=[redacted-token-1]" {
		t.Errorf("got %.200q", got)
	}
}

func TestATeamsPatternsLeaveTheProtocolAlone(t *testing.T) {
	masker := redact.New(redact.Pattern{Kind: "account", Expression: regexp.MustCompile(`\d{4}`)}, redact.Pattern{Kind: "site", Expression: regexp.MustCompile(`site=(\w+)`)})
	got := string(masker.Event([]byte(`{"id":"sevt_1234","processed_at":"2026-01-01T00:00:00Z","input":{"id":"1234 site=north"}}`)))
	if got != `{"id":"sevt_1234","processed_at":"2026-01-01T00:00:00Z","input":{"id":"[redacted-account-1] site=[redacted-site-1]"}}` {
		t.Errorf("got %s", got)
	}
}

// BenchmarkRedact gives each shape at two sizes. The rate should be the same at both.
func BenchmarkRedact(b *testing.B) {
	for name, piece := range map[string]string{
		"Plain": "ok  shop/cart%d  0.01s\n", "Secrets": "password=hunter%d\n", "OpenQuotes": `token='a%d <token>mysql curl `, "Addresses": "x://a%d:b/", "Digits": "4%d ",
		"OpenCDATA": "<token><![CDATA[<token>abc%d</a>", "Separators": "token=a&%d", "Defaults": "token=${A_TOKEN:-%d", "Pairs": "name: A_TOKEN value: abc%d ",
		"Colours": "\x1b[1mtoken\x1b[m=abc%d ", "Pipes": "echo a%d sudo -S gh secret set curl -b a=b ", "Lists": "token:\n - a%d\n", "Colons": "a%d:1234:b:",
	} {
		for _, size := range []int{100_000, 1_000_000} {
			var text strings.Builder
			for i := 0; text.Len() < size; i++ {
				fmt.Fprintf(&text, piece, i)
			}
			b.Run(fmt.Sprint(name, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					masker := redact.New()
					masker.LearnText(text.String())
					masker.Text(text.String())
				}
			})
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
		if got := redact.New().Text(around + " sk-ant-" + secret + " " + secret + "@example.com " + around); strings.Count(got, secret) > 2*strings.Count(around, secret) {
			t.Errorf("a secret is left in %q", got)
		}
		if !json.Valid([]byte(raw)) {
			return
		}
		if got := redact.New().Event([]byte(raw)); !json.Valid(got) || count(gjson.ParseBytes(got)) != count(gjson.Parse(raw)) {
			t.Errorf("%s gives %s", raw, got)
		}
	})
}
