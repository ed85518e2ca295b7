package ui

import (
	"os"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"blaiseboard/model"
)

// paint is a style, rendered once: a frame has thousands of cells, and Style.Render is slow.
type paint struct{ before, after string }

var plainText paint

func newPaint(style lipgloss.Style) paint {
	before, after, _ := strings.Cut(style.Render("|"), "|")
	return paint{before, after}
}

// theme spends colour on what needs a person. All else recedes.
type theme struct {
	bold, dim, selected, attention, danger, warning, busy, good, key, banner paint
}

func newTheme(name string) theme {
	// Attention, danger, warning, busy, good, dim. The first set reads on both backgrounds.
	colours := [6]string{"166", "167", "136", "32", "35", "244"}
	switch name {
	case "dark":
		colours = [6]string{"214", "203", "179", "75", "78", "246"}
	case "light":
		colours = [6]string{"130", "124", "94", "25", "28", "241"}
	case "none":
		colours = [6]string{}
	}
	base := lipgloss.NewRenderer(os.Stdout).NewStyle()
	colour := func(i int) lipgloss.Style { return base.Foreground(lipgloss.Color(colours[i])) }
	return theme{
		bold: newPaint(base.Bold(true)), selected: newPaint(base.Reverse(true)), key: newPaint(base.Bold(true)),
		attention: newPaint(colour(0).Bold(true)), danger: newPaint(colour(1).Bold(true)), warning: newPaint(colour(2)),
		busy: newPaint(colour(3)), good: newPaint(colour(4)), dim: newPaint(colour(5)),
		banner: newPaint(colour(0).Bold(true).Reverse(true)),
	}
}

// No glyph here is an emoji, whose width terminals disagree on.
var glyphs = map[model.State]string{
	model.NeedsAction: "◆", model.BudgetReached: "▲", model.Failed: "✗", model.Refused: "⊘", model.Unknown: "?",
	model.Interrupted: "‖", model.Retrying: "↻", model.Running: "●", model.Queued: "»", model.Finished: "✓",
	model.New: "○", model.Terminated: "■",
}

func badge(state model.State) string { return glyphs[state] + " " + state.Words() }

func (t *theme) ofState(state model.State) paint {
	switch state {
	case model.NeedsAction, model.BudgetReached:
		return t.attention
	case model.Failed, model.Refused:
		return t.danger
	case model.Unknown, model.Interrupted, model.Retrying:
		return t.warning
	case model.Running, model.Queued:
		return t.busy
	case model.Finished:
		return t.good
	default:
		return t.dim
	}
}

func (t *theme) ofRow(r *model.Row) paint {
	switch {
	case r.State == model.Terminated && r.Error != nil:
		return t.danger
	case r.Unread:
		return t.dim
	}
	return t.ofState(r.State)
}
