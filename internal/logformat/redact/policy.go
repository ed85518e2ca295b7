package redact

// Policy says how to mask what is made to leave the machine. The zero value masks by the built-in patterns.
type Policy struct {
	// Off is set by --no-redact.
	Off  bool
	Team []Pattern
}

// Gist masks one line by itself, as [Masker.Gist] does. It is safe for concurrent use.
func (p Policy) Gist(text string) string {
	if p.Off {
		return text
	}
	return New(p.Team...).Gist(text)
}
