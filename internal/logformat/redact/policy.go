package redact

// Policy says how to mask what is made to leave the machine. The zero value masks by the built-in patterns.
type Policy struct {
	// Off is set by --no-redact.
	Off  bool
	Team []Pattern
	// Memory, if set, is shared by all of the policy's maskers.
	Memory *Memory
}

// Masker returns a new masker, which also knows the secrets in the policy's memory.
func (p Policy) Masker() *Masker {
	m := New(p.Team...)
	m.memory = p.Memory
	return m
}

// Gist masks one line by itself, as [Masker.Gist] does. It is safe for concurrent use.
func (p Policy) Gist(text string) string {
	if p.Off {
		return text
	}
	return p.Masker().Gist(text)
}
