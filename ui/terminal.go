package ui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"blaiseboard/internal/sys/shell"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/ui/internal/screen"
)

const (
	pushTitle = "\x1b[22;2t"
	popTitle  = "\x1b[23;2t"
	// clipboardLimit is about the most that terminals take.
	clipboardLimit = 70 << 10
)

// write sends a sequence in one piece, so that it cannot land inside a frame.
func write(terminal *os.File, sequence string) { _, _ = terminal.WriteString(sequence) }

// Alert is [Ring] for a caller that has no use for the error.
func Alert(terminal *os.File, text string, bell, notification bool) {
	_ = Ring(terminal, text, bell, notification)
}

// Ring rings the terminal's bell, posts a notification through it, or both.
// It works over SSH, and through tmux where allow-passthrough is set to all.
func Ring(terminal *os.File, text string, bell, notification bool) error {
	sequence := ""
	if notification {
		sequence = ansi.Notify("blaiseboard: " + safetext.Cut(text, 200))
		if os.Getenv("TMUX") != "" {
			sequence = ansi.TmuxPassthrough(sequence)
		}
	}
	if bell {
		sequence += "\a"
	}
	_, err := terminal.WriteString(sequence)
	return err
}

func (a *app) SetTitle(title string) {
	if a.options.Title {
		a.queue(tea.SetWindowTitle(title))
	}
}

func (a *app) Show(action screen.Action) screen.Action {
	switch action := action.(type) {
	case screen.Copy:
		return a.copyText(action)
	case screen.Page:
		a.page(action.Text)
	case screen.Edit:
		return a.edit(action)
	case screen.Quit:
		a.queue(tea.Quit)
	}
	return nil
}

// copyText asks the terminal to put text on the clipboard. It is made safe
// first, as it may well be pasted into a shell.
func (a *app) copyText(c screen.Copy) screen.Action {
	if len(c.Text) > clipboardLimit {
		return screen.Fail{Err: errors.New("that is too long for a terminal's clipboard: open it in the pager")}
	}
	sequence := ansi.SetSystemClipboard(safetext.Lines(c.Text))
	a.queue(func() tea.Msg {
		write(os.Stdout, sequence)
		return nil
	})
	return screen.Say("Sent " + c.What + " to the terminal's clipboard")
}

func (a *app) page(text string) {
	command := cmp.Or(os.Getenv("PAGER"), "less")
	pager := shell.Command(a.ctx, command)
	pager.Stdin = strings.NewReader(safetext.Lines(text) + "\n")
	a.handOver(pager, func(err error) screen.Action {
		if err != nil {
			return screen.Fail{Err: fmt.Errorf("the pager (%s) failed: %w", command, err)}
		}
		return nil
	})
}

// handOver gives the terminal to another program until that ends.
func (a *app) handOver(program *exec.Cmd, then func(error) screen.Action) {
	a.paging.Store(true)
	a.queue(tea.ExecProcess(program, func(err error) tea.Msg {
		return onLoop(func() screen.Action {
			a.paging.Store(false)
			a.root.Resume()
			if a.options.Mouse {
				a.queue(tea.EnableMouseCellMotion)
			}
			return then(err)
		})
	}))
}
