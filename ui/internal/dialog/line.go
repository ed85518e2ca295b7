package dialog

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/ui/internal/text"
)

// oneLine is a field of one line.
type oneLine struct{ input textinput.Model }

func newOneLine() *oneLine {
	l := &oneLine{input: textinput.New()}
	l.input.Cursor.SetMode(cursor.CursorStatic)
	l.input.KeyMap.Paste.SetEnabled(false) // The terminal pastes; the library would run a program.
	l.input.Focus()
	return l
}

func (l *oneLine) Value() string { return l.input.Value() }

func (l *oneLine) SetValue(value string) { l.input.SetValue(value) }

func (l *oneLine) Press(key tea.KeyMsg) {
	// The library takes a burst that spells "delete" or "end" for that key, unless it is given as a paste.
	key.Paste = key.Type == tea.KeyRunes && !key.Alt
	l.input, _ = l.input.Update(key)
}

// View draws the text itself: what is pasted must be made safe, and the cursor must show without colour.
func (l *oneLine) View(width, _ int) []*text.Line {
	typed, at := []rune(l.input.Value()), l.input.Position()
	from := max(0, at-width)
	for from < at && safetext.Width(safetext.Line(string(typed[from:at]))) > width-8 {
		from++
	}
	line := text.NewLine(width).Add(text.Bold, " > ").Add(text.Plain, string(typed[from:at]))
	return []*text.Line{line.AddSpans(text.Caret).Add(text.Plain, string(typed[at:]))}
}
