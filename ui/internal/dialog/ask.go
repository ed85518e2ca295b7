// Package dialog has the small sheets that any screen may put over itself: a
// question with a typed answer, a confirmation, and a choice from a list.
package dialog

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

// Question is what an [Asker] asks.
type Question struct {
	// Verb is what Enter does, and Text the answer to begin with.
	Title, Help, Verb, Text string
	// Submit gets the trimmed answer. The dialog stays until [Asker.Finish] or [Asker.Send] closes it.
	Submit func(d *Asker, answer string) screen.Action
	// KeysOnly takes no pasted text and no burst of characters, for a word that must be typed.
	KeysOnly bool
	// Changed and Cancel may be nil.
	Changed func(answer string)
	Cancel  func()
}

// Asker asks for one line of text. It stays open after an error, so that no typing is lost.
type Asker struct {
	screen.Presence
	question Question
	input    textinput.Model
	sending  bool
	err      error
}

// Ask opens a question.
func Ask(q Question) screen.Action {
	d := &Asker{question: q, input: textinput.New()}
	d.input.Cursor.SetMode(cursor.CursorStatic)
	d.input.KeyMap.Paste.SetEnabled(false) // The terminal pastes; the library would run a program.
	d.input.SetValue(q.Text)
	d.input.Focus()
	return screen.Push{Screen: d}
}

// Traits makes it a sheet that takes text.
func (d *Asker) Traits() screen.Traits { return screen.Traits{Modal: true, Sheet: true, Typing: true} }

// Press edits the answer, submits it or cancels.
func (d *Asker) Press(key screen.Key) screen.Action {
	switch {
	case key.Name == "esc":
		if d.question.Cancel != nil {
			d.question.Cancel()
		}
		return screen.Close{Screen: d}
	case d.sending, d.question.KeysOnly && key.Name == "":
		return nil
	case key.Msg.Type == tea.KeyEnter:
		return d.question.Submit(d, strings.TrimSpace(d.input.Value()))
	}
	// The library takes a burst that spells "delete" or "end" for that key, unless it is given as a paste.
	key.Msg.Paste = key.Msg.Type == tea.KeyRunes && !key.Msg.Alt
	d.input, _ = d.input.Update(key.Msg)
	d.err = nil
	if d.question.Changed != nil {
		d.question.Changed(d.input.Value())
	}
	return nil
}

// Finish closes the dialog, or shows why it cannot close.
func (d *Asker) Finish(err error) screen.Action {
	d.sending, d.err = false, err
	switch {
	case err == nil:
		return screen.Close{Screen: d}
	case !d.OnTop:
		return screen.Fail{Err: err}
	}
	return nil
}

// Send sends a command. Once the source has taken it, the dialog closes and sent is done.
func (d *Asker) Send(cmd model.Command, sent func(model.Receipt) screen.Action) screen.Action {
	return screen.SendTyped{Then: func() screen.Action { return d.sendNow(cmd, sent) }}
}

func (d *Asker) sendNow(cmd model.Command, sent func(model.Receipt) screen.Action) screen.Action {
	d.sending = true
	return screen.Send{Command: cmd, Then: func(receipt model.Receipt, err error) screen.Action {
		if err != nil {
			return d.Finish(err)
		}
		return screen.All{d.Finish(nil), sent(receipt)}
	}}
}

// View shows the answer so far, above the help or the last error.
func (d *Asker) View(width, _ int) []*text.Line {
	lines := []*text.Line{text.Heading(width, text.Bold, d.question.Title), d.inputLine(width)}
	switch {
	case d.sending:
		return append(lines, text.Prose(width, text.Busy, "Sending…")...)
	case d.err != nil:
		return append(lines, text.Paragraph(width, text.Danger.Span("✗ "), text.Danger.Span(d.err.Error()), 3)...)
	}
	return append(lines, text.Paragraph(width, text.Span{}, text.Dim.Span(d.question.Help), 2)...)
}

// inputLine draws the text itself: what is pasted must be made safe, and the cursor must show without colour.
func (d *Asker) inputLine(width int) *text.Line {
	typed, at := []rune(d.input.Value()), d.input.Position()
	from := max(0, at-width)
	for from < at && safetext.Width(safetext.Line(string(typed[from:at]))) > width-8 {
		from++
	}
	return text.NewLine(width).Add(text.Bold, " > ").
		Add(text.Plain, string(typed[from:at])).Add(text.Bold, "▏").Add(text.Plain, string(typed[at:]))
}

// Hints names Enter and Esc, which cannot be rebound here: every other key is text.
func (d *Asker) Hints() []screen.Hint {
	if d.sending {
		return []screen.Hint{{Key: "esc", Text: "close"}}
	}
	return []screen.Hint{{Key: "enter", Text: d.question.Verb}, {Key: "esc", Text: "cancel"}}
}
