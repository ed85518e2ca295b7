package text

import "strings"

// Fill returns exactly height lines: it drops those beyond, or adds blank ones.
func Fill(lines []*Line, height int) []*Line {
	filled := make([]*Line, max(height, 0))
	copy(filled, lines)
	return filled
}

// Heading is a rule with a title in it.
func Heading(width int, style Style, title string) *Line {
	if title == "" {
		return NewLine(width).Rule()
	}
	return NewLine(width).Add(Dim, "─ ").Add(style, title).Gap(1).Rule()
}

// Beside sets two blocks side by side, with a rule between them in the column after leftWidth.
func Beside(left, right []*Line, leftWidth, width int) []*Line {
	height := max(len(left), len(right))
	left, right = Fill(left, height), Fill(right, height)
	lines := make([]*Line, height)
	for i := range lines {
		line := NewLine(width).AddLine(left[i])
		used := width - line.room
		lines[i] = line.Gap(leftWidth-used).Draw(Dim, "│").AddLine(right[i])
	}
	return lines
}

// Meter is a bar that is filled to a share of its width.
func Meter(share float64, width int) string {
	filled := int(max(0, min(share, 1))*float64(width) + 0.5)
	return strings.Repeat("━", filled) + strings.Repeat("·", width-filled)
}
