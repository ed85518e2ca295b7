package login

import (
	"fmt"
	"net/http"
	"os"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// CustomHeaders reads ANTHROPIC_CUSTOM_HEADERS, which holds lines of "Name: value".
// An error names the line and not its text, which may be a secret.
func CustomHeaders() (http.Header, error) {
	headers := http.Header{}
	for i, line := range strings.Split(os.Getenv("ANTHROPIC_CUSTOM_HEADERS"), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, value, hasColon := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !hasColon || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf(`ANTHROPIC_CUSTOM_HEADERS, line %d: it is not like "Name: value"`, i+1)
		}
		if strings.EqualFold(name, "Anthropic-Beta") {
			headers.Add(name, value)
		} else {
			headers.Set(name, value)
		}
	}
	return headers, nil
}
