package notices

import (
	"cmp"
	"fmt"
	"time"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// Words is what a notice says. As JSON it is what the notify command reads.
type Words struct {
	Version int         `json:"version"`
	ID      string      `json:"id"`
	Kind    inbox.Kind  `json:"kind"`
	Source  string      `json:"source"`
	Session string      `json:"session"`
	Title   string      `json:"title"`
	State   model.State `json:"state"`
	Text    string      `json:"text"`
	Call    string      `json:"call,omitempty"`
	Since   time.Time   `json:"since,omitzero"`
}

// wordsOf masks first, so that whoever cuts the words cannot cut a secret in two.
func wordsOf(item inbox.Item, masking redact.Policy) Words {
	title, text := item.Row.Title, item.Text
	if !masking.Off {
		masker := redact.New(masking.Team...)
		masker.LearnRow(item.Row)
		text, title = masker.About(text, item.Call), masker.Title(title)
	}
	return Words{
		Version: 1, ID: item.ID, Kind: item.Kind, Source: item.Row.Source, Session: item.Row.ID, Title: title,
		State: item.Row.State, Text: text, Call: item.Call.ID, Since: item.Since,
	}
}

func alertText(items []inbox.Item, masking redact.Policy) string {
	if len(items) > 1 {
		return fmt.Sprintf("%d things need you", len(items))
	}
	words := wordsOf(items[0], masking)
	// A long title must not crowd out what the session needs.
	title, text := safetext.Cut(cmp.Or(words.Title, words.Session), 60), safetext.Cut(words.Text, 200)
	if words.Kind == inbox.Blind {
		return title + ": " + text
	}
	return title + ": " + words.State.Words() + ": " + text
}
