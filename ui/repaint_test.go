package ui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/ui/internal/root"
	"blaiseboard/ui/internal/screen"
)

func TestOnlyAChangedFrameReachesTheRenderer(t *testing.T) {
	a := newApp(t.Context(), nil, root.Config{Mode: onTheBoard}, Options{})
	a.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	a.View()

	ran := false
	quiet := onLoop(func() screen.Action { return screen.After{Then: func() screen.Action { ran = true; return nil }} })
	commands, skipped := a.skipSameFrame(a, quiet).(tea.BatchMsg)
	if !skipped {
		t.Fatal("a turn that changed nothing was passed on")
	}
	a.skipSameFrame(a, commands[0]())
	if !ran {
		t.Error("the skipped turn's command was lost")
	}

	a.Update(a.skipSameFrame(a, onLoop(func() screen.Action { return screen.Say("news") })))
	if !strings.Contains(a.View(), "news") {
		t.Errorf("the changed frame is\n%s", a.View())
	}
}
