// Package noquery stops Bubble Tea from asking the terminal for its background
// as it loads, which takes five seconds where no answer comes. It works because
// packages initialise in the order of their paths, and ours sorts first.
package noquery

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }
