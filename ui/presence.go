package ui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/ui/internal/screen"
)

// Presence is told whether a person is at the board. Its methods must not wait.
type Presence interface {
	// Focus takes the terminal's report. It also gets false when the board sends the person elsewhere.
	Focus(focused bool)
	Key()
}

// nobodyAsks stands in where nothing depends on a person being there.
type nobodyAsks struct{}

func (nobodyAsks) Focus(bool) {}
func (nobodyAsks) Key()       {}

// notePresence sees each message before the root does.
func (a *app) notePresence(msg tea.Msg) {
	switch msg.(type) {
	case tea.FocusMsg:
		a.presence.Focus(true)
		a.root.SetAway(false)
	case tea.BlurMsg:
		a.presence.Focus(false)
		a.root.SetAway(true)
	case tea.KeyMsg:
		a.presence.Key()
		a.root.SetAway(false)
	case tea.MouseMsg:
		a.root.SetAway(false)
	}
}

// leavingTerminals tells of a jump, since tmux reports no loss of focus unless it is set to.
type leavingTerminals struct {
	screen.Terminals
	presence Presence
}

func (t leavingTerminals) Jump(ctx context.Context, process int) (arrived bool, where string, err error) {
	arrived, where, err = t.Terminals.Jump(ctx, process)
	if arrived {
		t.presence.Focus(false)
	}
	return arrived, where, err
}
