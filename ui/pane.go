package ui

import (
	"fmt"

	"blaiseboard/internal/setup/keys"
)

// pane scrolls through a number of lines.
type pane struct{ top, height, total int }

// movement says how many lines an action moves, given a page and the most that there are.
func movement(action keys.Action, page, total int) (lines int, moves bool) {
	page = max(1, page-1)
	lines, moves = map[keys.Action]int{
		keys.Up: -1, keys.Down: 1, keys.PageUp: -page, keys.PageDown: page, keys.Top: -total, keys.Bottom: total,
	}[action]
	return lines, moves
}

func (p *pane) scroll(action keys.Action) bool {
	lines, moves := movement(action, p.height, p.total)
	p.top = max(0, min(p.top+lines, p.total-p.height))
	return moves
}

// window returns the range of lines on show.
func (p *pane) window(total, height int) (from, to int) {
	p.total, p.height = total, max(height, 0)
	p.top = max(0, min(p.top, total-p.height))
	return p.top, min(total, p.top+p.height)
}

func (p *pane) show(lines []string, height int) []string {
	from, to := p.window(len(lines), height)
	return lines[from:to]
}

// reveal scrolls as little as it can to show a line.
func (p *pane) reveal(line, height int) { p.top = max(min(p.top, line), line-height+1) }

func (p *pane) scrolls() bool { return p.total > p.height }

func (p *pane) atEnd() bool { return p.height > 0 && p.top+p.height >= p.total }

// place says which lines are on show, if not all are.
func (p *pane) place() string {
	if !p.scrolls() {
		return ""
	}
	return fmt.Sprintf("lines %d–%d of %d", p.top+1, p.top+p.height, p.total)
}

func (p *pane) hints(c *console) []hint {
	if !p.scrolls() {
		return nil
	}
	return []hint{{c.keys.Key(keys.Down) + "/" + c.keys.Key(keys.Up), "scroll"}}
}
