// Command empty is the least that a Bubble Tea program can be: the peer in the benchmarks.
package main

import (
	"log"

	tea "github.com/charmbracelet/bubbletea"
)

type empty struct{}

func (e empty) Init() tea.Cmd                       { return nil }
func (e empty) Update(tea.Msg) (tea.Model, tea.Cmd) { return e, nil }
func (e empty) View() string                        { return "q quit" }

func main() {
	if _, err := tea.NewProgram(empty{}, tea.WithAltScreen()).Run(); err != nil {
		log.Fatal(err)
	}
}
