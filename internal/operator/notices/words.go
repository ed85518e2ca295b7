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

// callsLearnt is how many of a session's other calls may tell a notice what is secret.
const callsLearnt = 3

// wordsOf masks first, so that whoever cuts the words cannot cut a secret in two. The title and the text are made safe to print.
func wordsOf(item inbox.Item, masking redact.Policy) Words {
	title, text := item.Row.Title, item.Text
	if !masking.Off {
		masker := masking.Masker()
		// With all of its calls, a session with thousands waiting would cost that much for each notice.
		row := *item.Row
		row.Waiting = row.Waiting[:min(len(row.Waiting), callsLearnt)]
		masker.LearnRow(&row)
		text, title = masker.About(text, item.Call), masker.Title(title)
	}
	return Words{
		Version: 1, ID: item.ID, Kind: item.Kind, Source: item.Row.Source, Session: item.Row.ID, Title: safetext.Line(title),
		State: item.Row.State, Text: safetext.Line(text), Call: item.Call.ID, Since: item.Since,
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
	if words.Kind == inbox.Turn {
		return title + ": your turn: " + safetext.CutStart(words.Text, 120) // The end is where an agent asks.
	}
	return title + ": " + words.State.Words() + ": " + text
}
