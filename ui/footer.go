package ui

import (
	"slices"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/safetext"
)

// hint is one key in the footer.
type hint struct{ key, text string }

func (h hint) width() int { return safetext.Width(h.key) + len(h.text) + 3 }

func (c *console) hint(action keys.Action) hint { return c.hintAs(action, c.keys.Of(action).Hint) }

func (c *console) hintAs(action keys.Action, text string) hint { return hint{c.keys.Key(action), text} }

func (c *console) hintsFor(actions ...keys.Action) []hint {
	hints := make([]hint, len(actions))
	for i, action := range actions {
		hints[i] = c.hint(action)
	}
	return hints
}

// footer shows how the last action went, and the keys that work now.
func (c *console) footer(hints []hint) []string {
	var lines []string
	switch {
	case c.notice.failure:
		lines = paragraph(c.width, c.theme.danger, "✗ ", c.theme.danger, c.notice.text, max(1, min(3, c.height/7)))
	case c.notice.text != "":
		lines = paragraph(c.width, plainText, "", c.theme.good, c.notice.text, 1)
	}
	var last []hint
	if _, isModal := c.top().(modal); !isModal {
		if last = c.hintsFor(keys.Help); len(c.stack) == 1 {
			last = append(last, c.hint(keys.Quit))
		}
		if c.player != nil {
			hints = slices.Concat(c.player.hints(), hints)
		}
	}
	if c.player != nil {
		lines = append(lines, c.player.view(c.width))
	}
	return append(lines, c.hintLine(hints, last))
}

// hintLine drops the hints that do not fit, but never the last ones.
func (c *console) hintLine(hints, last []hint) string {
	room := c.width // The last column stays empty: a terminal erases it when the frame shrinks.
	for _, h := range last {
		room -= h.width()
	}
	l := newLine(c.width).gap(1)
	for i, h := range slices.Concat(hints, last) {
		if i < len(hints) && h.width() > room {
			continue
		}
		room -= h.width()
		l.add(c.theme.key, h.key).gap(1).add(c.theme.dim, h.text).gap(2)
	}
	return l.String()
}
