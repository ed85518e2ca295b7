package runner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/secret"
)

const (
	// shortestSecret keeps values such as "1" or "debug" from being masked wherever they occur.
	shortestSecret = 8
	// shortestStart is how much of a secret's start is masked at the end of unfinished output.
	shortestStart = 4
	// learnedLimit bounds the secrets that plugs add. One that is dropped is learned again at its session's next use.
	learnedLimit = 4096
	masked       = "[secret]"
)

// masker hides secrets in text that is about to be logged. It is safe for concurrent use.
type masker struct {
	// listed holds the values that env copies, whatever they look like. Own holds the runner's own that look secret.
	listed, own []string

	mu      sync.Mutex
	learned []string
	// The rest is made from the three lists when it is next needed.
	forms     []string
	all, sure *strings.Replacer
}

// inheritor is a machine whose commands get variables of its own.
type inheritor interface{ Inherited() []string }

func newMasker(config *Config) *masker {
	m := &masker{listed: config.Secrets}
	if machine, inherits := config.Place.Machine.(inheritor); inherits {
		for _, pair := range machine.Inherited() {
			name, value, _ := strings.Cut(pair, "=")
			m.own = append(m.own, secret.In(name, value)...)
		}
	}
	for name, value := range config.Place.Env {
		m.own = append(m.own, secret.In(name, value)...)
	}
	return m
}

func (m *masker) learnVariables(env map[string]string) {
	for name, value := range env {
		m.learn(secret.In(name, value)...)
	}
}

func (m *masker) learn(secrets ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, value := range secrets {
		if !slices.Contains(m.learned, value) {
			m.learned = append(m.learned[max(0, len(m.learned)-learnedLimit+1):], value)
			m.all = nil
		}
	}
}

func (m *masker) current() (all, sure *strings.Replacer, forms []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.all == nil {
		m.forms = formsOf(slices.Concat(m.listed, m.own, m.learned))
		m.all, m.sure = replacerOf(m.forms), replacerOf(formsOf(slices.Concat(m.own, m.learned)))
	}
	return m.all, m.sure, m.forms
}

// formsOf returns the ways in which the secrets can show, longest first.
func formsOf(secrets []string) []string {
	parts := slices.Clone(secrets)
	for _, value := range secrets {
		// Output can be cut or trimmed between the lines of a secret.
		parts = append(parts, strings.Split(value, "\n")...)
	}
	var forms []string
	for _, part := range parts {
		// An error may quote it.
		quoted := strconv.Quote(part)
		forms = append(forms, strings.TrimSpace(part), strings.TrimSpace(quoted[1:len(quoted)-1]))
	}
	forms = slices.DeleteFunc(forms, func(form string) bool { return len(form) < shortestSecret })
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(forms)
}

func replacerOf(forms []string) *strings.Replacer {
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, masked)
	}
	return strings.NewReplacer(pairs...)
}

// Replace is for the output of hooks, and for errors.
func (m *masker) Replace(text string) string {
	all, _, _ := m.current()
	return all.Replace(text)
}

// ReplaceUnfinished is for output that may stop in the middle of a secret.
func (m *masker) ReplaceUnfinished(text string) string {
	all, _, forms := m.current()
	text = all.Replace(text)
	longest := 0
	for _, form := range forms {
		for n := min(len(form), len(text)); n >= shortestStart && n > longest; n-- {
			if strings.HasSuffix(text, form[:n]) {
				longest = n
			}
		}
	}
	if longest == 0 {
		return text
	}
	return text[:len(text)-longest] + masked
}

// replaceInBlocks is for what an agent says and what its calls return. A listed value that
// does not look secret, such as a region's name, stays readable there.
func (m *masker) replaceInBlocks(blocks []wire.Block) []wire.Block {
	_, sure, _ := m.current()
	blocks = slices.Clone(blocks)
	for i := range blocks {
		blocks[i].Text = sure.Replace(blocks[i].Text)
	}
	return blocks
}
