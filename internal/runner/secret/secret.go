// Package secret tells which variables hold secrets, by their names and by the shapes of their values.
package secret

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"blaiseboard/internal/logformat/redact"
)

var (
	secretName = regexp.MustCompile(`SECRET|TOKEN|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|AUTHORIZATION|(^|_)(KEY|PASS|AUTH|PAT|COOKIE)(_|$)|_PWD$`)
	// plainName is for a variable that only says something about a secret.
	plainName = regexp.MustCompile(`^GIT_CONFIG_KEY_|_(FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|NAME|USER|USERNAME|TYPE|MODE|METHOD|PROVIDER|HELPER|BACKEND|STORE)$`)
	password  = regexp.MustCompile(`://[^\s:/@]*:([^\s/]+)@`)
)

// In returns the texts to hide of a variable: its value, the passwords in its addresses, or nothing.
func In(name, value string) []string {
	var secrets []string
	for _, match := range password.FindAllStringSubmatch(value, -1) {
		// With the colon and the at sign, even a short password can be told from other text.
		secrets = append(secrets, match[0], match[1])
		if decoded, err := url.PathUnescape(match[1]); err == nil {
			secrets = append(secrets, decoded)
		}
	}
	name = strings.ToUpper(name)
	named := secretName.MatchString(name) && !plainName.MatchString(name)
	if (named || secrets == nil && hasSecretShape(value)) && !isFile(value) {
		secrets = append(secrets, value)
	}
	return secrets
}

// hasSecretShape passes over an e-mail address, such as git's author.
func hasSecretShape(value string) bool {
	m := redact.New()
	m.Text(value)
	for _, found := range m.Report() {
		if found.Kind != redact.Email && found.Kind != redact.Card {
			return true
		}
	}
	return false
}

func isFile(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}
