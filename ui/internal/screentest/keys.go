package screentest

import (
	"time"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
)

// Pause is the time after each key of [Stage.Press]: long enough for any guard to open.
const Pause = 600 * time.Millisecond

// keyTypes finds a key by its name in the key table.
var keyTypes = func() map[string]tea.KeyType {
	types := map[string]tea.KeyType{"space": tea.KeySpace, " ": tea.KeySpace, "\n": tea.KeyEnter}
	for keyType := tea.KeyF20; keyType <= tea.KeyBackspace; keyType++ {
		if name := keyType.String(); len(name) > 1 && keyType != tea.KeyRunes {
			types[name] = keyType
		}
	}
	return types
}()

// Send gives the root a key as Bubble Tea would.
func (s *Stage) Send(msg tea.KeyMsg) {
	s.Root.Key(msg)
	s.settle()
}

// Tap presses one key, named as in the key table, and lets no time pass.
func (s *Stage) Tap(name string) {
	s.tb.Helper()
	keyType, named := keyTypes[name]
	switch {
	case keyType == tea.KeySpace:
		s.Send(tea.KeyMsg{Type: keyType, Runes: []rune{' '}})
	case named:
		s.Send(tea.KeyMsg{Type: keyType})
	case utf8.RuneCountInString(name) == 1:
		s.Burst(name)
	default:
		s.tb.Fatalf("no key is named %q", name)
	}
}

// Press presses keys as someone who reads would, with a [Pause] after each.
func (s *Stage) Press(names ...string) {
	s.tb.Helper()
	for _, name := range names {
		s.Tap(name)
		s.Wait(Pause)
	}
}

// Type presses the key of each character, with a gap after each. A newline is Enter.
func (s *Stage) Type(text string, gap time.Duration) {
	for _, character := range text {
		s.Tap(string(character))
		s.Wait(gap)
	}
}

// Burst sends characters that were read from the terminal together.
func (s *Stage) Burst(text string) { s.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)}) }

// Paste sends text as a terminal pastes it.
func (s *Stage) Paste(text string) {
	s.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
}

// Click presses the left button on a cell of the terminal.
func (s *Stage) Click(x, y int) {
	s.Root.Mouse(tea.MouseMsg{X: x, Y: y, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress})
	s.settle()
}
