package model

// Tokens counts what a model read and wrote. Input leaves out what was read from the cache or written to it.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// Add adds other counts to these.
func (t *Tokens) Add(other Tokens) {
	t.Input += other.Input
	t.Output += other.Output
	t.CacheRead += other.CacheRead
	t.CacheWrite += other.CacheWrite
}

// Tokens returns the counts that a [ModelRequestEnd] event carries.
func (e Event) Tokens() (t Tokens) {
	for field, count := range e.get("model_usage").ForEach {
		switch field.Str {
		case "input_tokens":
			t.Input = count.Int()
		case "output_tokens":
			t.Output = count.Int()
		case "cache_read_input_tokens":
			t.CacheRead = count.Int()
		case "cache_creation_input_tokens":
			t.CacheWrite = count.Int()
		}
	}
	return t
}
