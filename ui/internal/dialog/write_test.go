package dialog_test

import (
	"errors"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/internal/testkit"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screentest"
)

func TestADraftOfManyLines(t *testing.T) {
	s, sent := screentest.New(t, screentest.Setup{}), ""
	write := func(subject string) {
		s.Do(func() screen.Action {
			return dialog.Write(s.Root.Env(), subject, dialog.Question{Title: "Message", Submit: func(d *dialog.Asker, answer string) screen.Action {
				sent = answer
				return d.Finish(nil)
			}})
		})
	}
	write("a")
	s.Paste("one\r\n\ttwo\rthree")
	s.Press("ctrl+j")
	s.Burst("delete")
	s.Send(tea.KeyMsg{Type: tea.KeyEnter, Alt: true})
	s.Burst("end")
	s.Press("up", "backspace", "esc")
	write("b")
	s.See("!three")
	s.Press("esc")
	write("a")
	s.See("5 lines", "three")
	s.Press("enter")
	testkit.Equal(t, sent, "one\n\ttwo\nthree\ndeete\nend")

	write("a")
	s.See("!three")
	s.Burst("kept")
	s.Press("ctrl+g")
	edit := s.Terminal[0].(screen.Edit)
	s.Do(func() screen.Action { return edit.Then("", errors.New("the editor failed")) })
	s.See("kept", "the editor failed")
}
