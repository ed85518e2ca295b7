package ui

import (
	"cmp"
	"os"
	"regexp"
	"strconv"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"blaiseboard/ui/internal/text"
)

// framesPerSecond keeps the wait for the next paint to 11 ms. Each tick costs a little even when idle, so it is no higher.
const framesPerSecond = 90

// newFrame carries a frame that has been drawn already.
type newFrame string

// skipSameFrame is Bubble Tea's filter. It runs our own messages, and ends the turn there if the frame has not changed.
// Bubble Tea would otherwise copy and compare that frame on every tick, for as long as the board is idle.
func (a *app) skipSameFrame(_ tea.Model, msg tea.Msg) tea.Msg {
	if size, isSize := msg.(tea.WindowSizeMsg); isSize {
		return knownSize(size)
	}
	work, isOurs := msg.(onLoop)
	if !isOurs {
		return msg
	}
	a.root.Do(work)
	if frame := a.draw(); frame != a.lastFrame {
		return newFrame(frame)
	}
	return tea.BatchMsg{a.takeCommands()}
}

func (a *app) draw() string {
	lines := a.root.View()
	a.output.setCaret(text.FindCaret(lines))
	return a.theme.Paint(lines)
}

// knownSize is for a terminal that gives its size as 0, as under docker exec.
func knownSize(size tea.WindowSizeMsg) tea.WindowSizeMsg {
	fromEnvironment := func(name string) int {
		n, _ := strconv.ParseUint(os.Getenv(name), 10, 12) // What is no number counts as 0.
		return int(n)
	}
	return tea.WindowSizeMsg{Width: cmp.Or(size.Width, fromEnvironment("COLUMNS"), 80), Height: cmp.Or(size.Height, fromEnvironment("LINES"), 24)}
}

// parked is how Bubble Tea ends a frame: with the cursor at the start of the last line.
var parked = regexp.MustCompile(`\x1b\[\d*;\d*H$`)

// caretOutput is a terminal whose cursor ends each frame at the caret, where an input method shows what is being composed.
type caretOutput struct {
	*os.File
	// toCaret is nil while no field has one.
	toCaret atomic.Pointer[string]
}

func (o *caretOutput) setCaret(column, row int, found bool) {
	var move *string
	if found {
		move = new(ansi.CursorPosition(column+1, row+1))
	}
	o.toCaret.Store(move)
}

func (o *caretOutput) Write(p []byte) (int, error) {
	const longestMove = 16
	move, tail := o.toCaret.Load(), max(0, len(p)-longestMove)
	at := parked.FindIndex(p[tail:])
	if move == nil || at == nil {
		return o.File.Write(p)
	}
	_, err := o.WriteString(string(p[:tail+at[0]]) + *move)
	return len(p), err
}

func (a *app) View() string {
	if !a.drawn {
		a.lastFrame = a.draw()
	}
	return a.lastFrame
}
