package redact_test

import (
	"fmt"
	"strings"
	"testing"

	"blaiseboard/internal/logformat/redact"
)

func TestOnlyTheSecretIsMaskedInEachForm(t *testing.T) {
	for _, format := range []string{
		`process.env.API_KEY || "§"`, `process.env["API_KEY"] ?? '§'`, `os.getenv("DB_PASSWORD") or "§"`,
		"My password for the db is § now", "use the password § to log in", "set the password to §.",
		"password:\n  §\nuser: ann2026", "  3\tpassword:\r\n  4\t  '§'\r\n", "api_keys:\n- §\n- §\n", "\"password\": [\n  \"§\",\n  \"§\"]",
		"DB_PW=§", "PW=§", "requirepass §", "redis-server --requirepass § --port 1", `get(url, auth=("admin", "§"))`, `r.SetBasicAuth(user, "§")`,
		"echo § | docker login -u a --password-stdin", `echo "§" | sudo -S ls`, `printf '%s\n' § | gh auth login --with-token`, "sudo -S ls <<< '§'",
		"echo 'root:§' | chpasswd", "echo root:§ | sudo chpasswd", "gh secret set FOO --body §", "vault login §", "keytool -list -storepass § -keypass §",
		"htpasswd -b f admin § && ls", "htpasswd -nbB admin § > f", "htpasswd -c -b -C 10 f admin §", "unzip -P § a.zip", "7z x -p§ a.7z", "ldapsearch -x -w § -b dc=a",
		"rabbitmqctl add_user a §", "curl -b 'sessionid=§' host", "curl -sb 'a=§; b=§' host", "https://example.com/a?key=§&b=1",
		"db.example.com:5432:shop:app:§", "echo '*:*:*:app:§' > ~/.pgpass",
		"\x1b[01;31m\x1b[KAPI_KEY\x1b[m\x1b[K=§\n", "\x1b[34m\"token\"\x1b[0m: \x1b[32m\"§\"\x1b[0m", `printf '\033[1mpassword\033[0m: §'`, `\u001b[1mDB_PASS\u001b[0m=§`,
	} {
		for _, value := range []string{"Zq81xkd93kfLs0Pw7uYt2b", "7f3a9c0e1b5d4a6f8e2c01", "qWhZrTbNxKvLmPdGsYcJfA"} {
			masker := redact.New()
			got := masker.Text(strings.ReplaceAll(format, "§", value))
			counts := masker.Report()
			if len(counts) != 1 || got != strings.ReplaceAll(format, "§", fmt.Sprintf("[redacted-%s-1]", counts[0].Kind)) {
				t.Errorf("%q gives %q", format, got)
			}
		}
	}
}

func TestWhatOnlyResemblesThoseFormsIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"the password for the db is wrong", "use the password manager to log in", "the token Base64Encoder", "secret config/v2a3/db1.yml", "token getUserAccessTokenFromCache",
		"if not token:\n    return\n", "secret:\n  name: db2-login\n", "secrets:\n  - db_password_2\n", `tokens = ["number1", "plus"]`, `a token or "key"`,
		"set requirepass in the file", "echo $PASSWORD | docker login --password-stdin", "echo done | sudo tee f", "vault login failed", "vault login -method=oidc",
		"htpasswd -n admin | tee f", "htpasswd -c f admin", "curl -b cookies.txt host", "/a?key=user1", "unzip -p a.zip", `loadCredential(r, "example.com")`, "pr, pw := io.Pipe()",
		"2001:4860:abcd:ef01:a1b2:c3d4:1:2", "a.go:1234:case:x:y", "ann:x:1000:1000:Ann:/home/ann", "\x1b[32mok\x1b[0m shop/cart",
	} {
		if got := redact.New().Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAColourCodeAtAnyPlaceHidesNoSecret(t *testing.T) {
	const plain = "API_KEY=" + secret + " and " + secret
	for at := range len(plain) {
		text := plain[:at] + "\x1b[01;31m\x1b[K" + plain[at:]
		masker := redact.New()
		masker.LearnText(text)
		if got := strings.Replace(masker.Text(text), "\x1b[01;31m\x1b[K", "", 1); got != "API_KEY=[redacted-token-1] and [redacted-token-1]" {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAMemoryHoldsTheLatestSecrets(t *testing.T) {
	policy := redact.Policy{Memory: new(redact.Memory)}
	policy.Gist("mysql -pSumm3r2026x")
	for batch, want := range []string{"echo [redacted-secret-1]", "echo Summ3r2026x"} {
		var others strings.Builder
		for i := range 2000 + batch*2001 {
			fmt.Fprintf(&others, "token=other%d-%d.\n", batch, i)
		}
		policy.Masker().LearnText(others.String())
		if got := policy.Gist("echo Summ3r2026x"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
