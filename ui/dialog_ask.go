package ui

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// askDialog asks for one line of text. It stays open after an error, so that no typing is lost.
type askDialog struct {
	*console
	title, help, verb string
	submit            func(d *askDialog, text string)
	// changed, cancel and sent may be nil.
	changed func(text string)
	cancel  func()
	sent    func(model.Receipt)

	input textinput.Model
	busy  bool
	err   error
}

func (c *console) ask(d *askDialog, text string) {
	d.console, d.input = c, textinput.New()
	d.input.Cursor.SetMode(cursor.CursorStatic)
	d.input.KeyMap.Paste.SetEnabled(false) // The terminal pastes; the library would run a program.
	d.input.SetValue(text)
	d.input.Focus()
	c.push(d)
}

func (d *askDialog) modal() {}

func (d *askDialog) press(p press) {
	switch {
	case p.wheel != "":
		d.under(d).press(p)
	case p.key == "esc":
		if d.close(d); d.cancel != nil {
			d.cancel()
		}
	case d.busy:
	case p.msg.Type == tea.KeyEnter:
		d.submit(d, strings.TrimSpace(d.input.Value()))
	default:
		d.input, _ = d.input.Update(p.msg)
		if d.err = nil; d.changed != nil {
			d.changed(d.input.Value())
		}
	}
}

// finish closes the dialog, or shows why it cannot close.
func (d *askDialog) finish(err error) {
	if d.busy, d.err = false, err; err == nil {
		d.close(d)
	} else if d.top() != d {
		d.complain(err)
	}
}

func (d *askDialog) send(cmd model.Command, done string) {
	d.busy = true
	d.do(cmd, func(receipt model.Receipt, err error) {
		if d.finish(err); err != nil {
			return
		}
		if d.say(done); d.sent != nil {
			d.sent(receipt)
		}
	})
}

func (d *askDialog) view(width, height int) []string {
	t := &d.theme
	lines := []string{d.heading(width, t.bold, d.title), d.inputLine(width)}
	switch {
	case d.busy:
		lines = append(lines, prose(width, t.busy, "Sending…")...)
	case d.err != nil:
		lines = append(lines, paragraph(width, t.danger, "✗ ", t.danger, d.err.Error(), 3)...)
	default:
		lines = append(lines, paragraph(width, t.dim, "", t.dim, d.help, 2)...)
	}
	return d.over(d, lines, width, height)
}

// inputLine draws the text itself: what is pasted must be made safe, and the cursor must show without colour.
func (d *askDialog) inputLine(width int) string {
	text, at := []rune(d.input.Value()), d.input.Position()
	from := max(0, at-width)
	for from < at && safetext.Width(safetext.Line(string(text[from:at]))) > width-8 {
		from++
	}
	return newLine(width).add(d.theme.bold, " > ").add(plainText, string(text[from:at])).add(d.theme.bold, "▏").add(plainText, string(text[at:])).String()
}

// over draws a dialog's lines below the screen that it covers.
func (c *console) over(dialog screen, lines []string, width, height int) []string {
	room := height - len(lines)
	if room < 3 {
		return lines
	}
	return append(fill(c.under(dialog).view(width, room), room), lines...)
}

func (d *askDialog) hints() []hint {
	if d.busy {
		return []hint{{"esc", "close"}}
	}
	return []hint{{"enter", d.verb}, {"esc", "cancel"}}
}
