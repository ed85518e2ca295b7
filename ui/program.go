package ui

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	_ "blaiseboard/ui/internal/noquery" // See its doc comment.
	"blaiseboard/ui/internal/root"
)

// sendGrace is how long a quit waits for commands that are on their way.
const sendGrace = 5 * time.Second

// run takes over the terminal until the operator quits, a signal says to stop, or ctx ends.
func run(ctx context.Context, source Source, commander root.Commander, mode root.Mode, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := newApp(ctx, source, commander, mode, options)
	// Bubble Tea's own handler misses SIGHUP, and hangs if a signal comes as it quits.
	teaOptions := []tea.ProgramOption{tea.WithAltScreen(), tea.WithOutput(os.Stdout), tea.WithoutSignalHandler()}
	teaOptions = append(teaOptions, tea.WithFPS(framesPerSecond), tea.WithFilter(a.skipSameFrame))
	if options.Mouse {
		teaOptions = append(teaOptions, tea.WithMouseCellMotion())
	}
	program := tea.NewProgram(a, teaOptions...)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	go func() {
		a.awaitStop(signals)
		cancel()
		program.Quit()
	}()
	if options.Title {
		write(os.Stdout, pushTitle)
		defer write(os.Stdout, popTitle)
	}
	_, err := program.Run()
	if unsent := a.root.Unsent(); unsent != "" {
		write(os.Stderr, unsent+".\n")
	}
	a.awaitSends()
	return err
}

// awaitStop leaves Ctrl+C to the pager while that has the terminal.
func (a *app) awaitStop(signals <-chan os.Signal) {
	for {
		select {
		case <-a.ctx.Done():
			return
		case which := <-signals:
			if which != os.Interrupt || !a.paging.Load() {
				return
			}
		}
	}
}

func (a *app) awaitSends() {
	sent := make(chan struct{})
	go func() {
		a.sending.Wait()
		close(sent)
	}()
	select {
	case <-sent:
	case <-time.After(sendGrace):
	}
}
