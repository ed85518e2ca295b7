package archive

import (
	"cmp"
	"slices"
	"strings"

	"blaiseboard/internal/history/words"
)

// indexChange adds an event's words to the index, or takes them out.
type indexChange struct {
	row    int64
	words  string
	remove bool
}

// indexed returns each word of a text once, in the form that the index takes.
func indexed(text string) string {
	var list []byte
	seen := make(map[string]struct{}, min(len(text)/8, 1024))
	for word := range words.In(text) {
		if _, repeated := seen[string(word.Folded)]; !repeated {
			seen[string(word.Folded)] = struct{}{}
			list = append(append(list, word.Folded...), ' ')
		}
	}
	return string(list)
}

func (t *transaction) noteWords(block int64, place int, text string, remove bool) {
	if list := indexed(text); list != "" {
		t.index = append(t.index, indexChange{row: block<<placeBits | int64(place), words: list, remove: remove})
	}
}

// applyIndex keeps the order of two changes to one row, since a block may be replaced under its old id.
func (t *transaction) applyIndex() error {
	slices.SortStableFunc(t.index, func(a, b indexChange) int { return cmp.Compare(a.row, b.row) })
	for _, next := range t.index {
		statement := `INSERT INTO event_words (rowid, words) VALUES (?, ?)`
		if next.remove {
			statement = `INSERT INTO event_words (event_words, rowid, words) VALUES ('delete', ?, ?)`
		}
		if err := t.exec(statement, next.row, next.words); err != nil {
			return err
		}
	}
	t.index = nil
	return nil
}

// replaceHeading changes the words by which a session itself is found.
func (t *transaction) replaceHeading(session int64, before, now string) error {
	if before == now {
		return nil
	}
	if before != "" {
		if err := t.exec(`INSERT INTO session_words (session_words, rowid, words) VALUES ('delete', ?, ?)`, session, before); err != nil {
			return err
		}
	}
	if now == "" {
		return nil
	}
	return t.exec(`INSERT INTO session_words (rowid, words) VALUES (?, ?)`, session, now)
}

// matchAll asks for rows that have a word starting with each of these.
// They are folded words, which hold no quote. One that did would be escaped, so nothing in them is syntax.
func matchAll(prefixes []string) string {
	var terms []string
	for _, prefix := range prefixes {
		terms = append(terms, `"`+strings.ReplaceAll(prefix, `"`, `""`)+`"*`)
	}
	return strings.Join(terms, " AND ")
}
