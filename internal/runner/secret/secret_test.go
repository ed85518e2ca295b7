package secret

import (
	"slices"
	"testing"
)

func TestWhatLooksLikeASecret(t *testing.T) {
	for _, tc := range []struct{ name, value, hidden string }{
		{"ANTHROPIC_API_KEY", "plain-looking-1", "plain-looking-1"},
		{"npm_config__authToken", "plain-looking-2", "plain-looking-2"},
		{"PGPASSWORD", "correct horse", "correct horse"},
		{"AWS_SECRET_ACCESS_KEY", "/starts+like/a/path", "/starts+like/a/path"},
		{"CI_THING", "ghp_0123456789abcdefghij", "ghp_0123456789abcdefghij"},
		{"https_proxy", "http://me:p%40ss-word@proxy.example:3128", "p@ss-word"},
		{"DATABASE_URL", "postgres://app:abc@db/shop", "://app:abc@"},
		{"GIT_CONFIG_KEY_0", "safe.directory", ""},
		{"GIT_AUTHOR_EMAIL", "dev@shop.example", ""},
		{"GIT_AUTHOR_NAME", "Shop Developer", ""},
		{"SSH_AUTH_SOCK", "/run/user/1000/keyring/ssh", ""},
		{"GOOGLE_APPLICATION_CREDENTIALS", t.TempDir(), ""},
		{"PATH", "/usr/local/bin:/usr/bin", ""},
		{"OLDPWD", "/gone/by/now", ""},
		{"BASE_URL", "http://127.0.0.1:8080/a@b", ""},
	} {
		if got := In(tc.name, tc.value); tc.hidden == "" && got != nil || tc.hidden != "" && !slices.Contains(got, tc.hidden) {
			t.Errorf("%s=%s gave %q, want %q", tc.name, tc.value, got, tc.hidden)
		}
	}
}
