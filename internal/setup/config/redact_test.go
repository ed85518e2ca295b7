package config_test

import (
	"strings"
	"testing"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/testkit"
)

func TestATeamsPatternsMask(t *testing.T) {
	cfg, err := config.Parse([]byte("redact:\n  - name: Customer ID\n    pattern: |\n      CUST-\\d{6}\n"))
	testkit.Must(t, err)
	if got := redact.New(cfg.Redact...).Text("for CUST-123456."); got != "for [redacted-customer-id-1]." {
		t.Errorf("got %q", got)
	}
}

func TestAPatternThatCannotWorkIsRefusedWithItsLine(t *testing.T) {
	for entry, want := range map[string]string{
		`{name: a, pattern: '('}`: "not a regular expression", `{name: a, pattern: 'x*'}`: "matches empty text", `{name: a, pattern: "\bx"}`: "single quotes",
		`{name: a}`: "needs a name and a pattern", `{name: 'a]', pattern: x}`: "letters and digits", `{name: a, pattern: ‘x’}`: "curly quotes",
	} {
		if _, err := config.Parse([]byte("redact:\n- " + entry)); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", entry, err)
		}
	}
}
