package ui

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	_ "blaiseboard/ui/internal/noquery" // See its doc comment.
)

// lastWords is how long a quit waits for commands that are on their way.
const lastWords = 5 * time.Second

func run(ctx context.Context, c *console, first screen) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.ctx, c.stack = ctx, []screen{first}
	// Bubble Tea's own handler misses SIGHUP, and hangs if a signal comes as it quits.
	options := []tea.ProgramOption{tea.WithAltScreen(), tea.WithOutput(os.Stdout), tea.WithoutSignalHandler()}
	if c.options.Mouse {
		options = append(options, tea.WithMouseCellMotion())
	}
	program := tea.NewProgram(&app{console: c}, options...)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	go func() {
		c.awaitStop(signals)
		cancel()
		program.Quit()
	}()
	if c.options.Title {
		write(os.Stdout, pushTitle)
		defer write(os.Stdout, popTitle)
	}
	_, err := program.Run()
	sent := make(chan struct{})
	go func() { c.sending.Wait(); close(sent) }()
	select {
	case <-sent:
	case <-time.After(lastWords):
	}
	return err
}

// awaitStop leaves Ctrl+C to the pager while that has the terminal.
func (c *console) awaitStop(signals <-chan os.Signal) {
	for {
		select {
		case <-c.ctx.Done():
			return
		case which := <-signals:
			if which != os.Interrupt || !c.paging.Load() {
				return
			}
		}
	}
}
