package ui

import (
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/ui/internal/screen"
)

// openInput leaves the keyboard to Bubble Tea, which gets whole events from the console.
func openInput(func()) (*os.File, tea.ProgramOption, error) {
	return os.Stdin, func(*tea.Program) {}, nil
}

// Windows has no jobs to suspend.
func (*app) suspendJob() screen.Action { return nil }

func (*app) followJobSignals(*tea.Program) {}
