package runner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// shortestSecret keeps values such as "1" or "debug" from being masked wherever they occur.
const shortestSecret = 8

// masker hides secrets in text that is about to be logged.
type masker struct{ *strings.Replacer }

func newMasker(secrets []string) masker {
	parts := slices.Clone(secrets)
	for _, secret := range secrets {
		// Output can be cut or trimmed between the lines of a secret.
		parts = append(parts, strings.Split(secret, "\n")...)
	}
	for _, part := range parts {
		// An error may quote it.
		quoted := strconv.Quote(part)
		parts = append(parts, quoted[1:len(quoted)-1])
	}
	slices.SortFunc(parts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); len(part) >= shortestSecret {
			pairs = append(pairs, part, "[secret]")
		}
	}
	return masker{strings.NewReplacer(pairs...)}
}
