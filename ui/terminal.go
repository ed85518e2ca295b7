package ui

import (
	"errors"
	"os"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"blaiseboard/internal/sys/shell"
	"blaiseboard/internal/text/safetext"
)

const (
	pushTitle = "\x1b[22;2t"
	popTitle  = "\x1b[23;2t"
	// clipboardLimit is about the most that terminals take.
	clipboardLimit = 70 << 10
)

// write sends a sequence in one piece, so that it cannot land inside a frame.
func write(terminal *os.File, sequence string) { _, _ = terminal.WriteString(sequence) }

// Alert rings the terminal's bell, posts a notification through it, or both.
// It works over SSH, and through tmux where allow-passthrough is on.
func Alert(terminal *os.File, text string, bell, notification bool) {
	sequence := ""
	if notification {
		if sequence = ansi.Notify("blaiseboard: " + safetext.Cut(text, 200)); os.Getenv("TMUX") != "" {
			sequence = ansi.TmuxPassthrough(sequence)
		}
	}
	if bell {
		sequence += "\a"
	}
	write(terminal, sequence)
}

// copyText asks the terminal to put text on the clipboard. It is made safe
// first, as it may well be pasted into a shell.
func (c *console) copyText(what, text string) {
	if len(text) > clipboardLimit {
		c.complain(errors.New("that is too long for a terminal's clipboard: open it in the pager"))
		return
	}
	sequence := ansi.SetSystemClipboard(safetext.Lines(text))
	c.queue(func() tea.Msg { write(os.Stdout, sequence); return nil })
	c.say("Sent " + what + " to the terminal's clipboard")
}

func (c *console) page(text string) {
	line := os.Getenv("PAGER")
	if line == "" {
		line = "less"
	}
	pager := shell.Command(c.ctx, line)
	pager.Stdin = strings.NewReader(safetext.Lines(text) + "\n")
	c.paging.Store(true)
	c.queue(tea.ExecProcess(pager, func(err error) tea.Msg {
		return later(func() {
			if c.paging.Store(false); err != nil {
				c.complain(errors.New("the pager (" + line + ") failed: " + err.Error()))
			}
			if c.options.Mouse {
				c.queue(tea.EnableMouseCellMotion)
			}
		})
	}))
}
