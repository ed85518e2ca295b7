//go:build unix

package ui

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/sys/unix"

	"blaiseboard/ui/internal/screen"
)

// hasShell reports whether the program is a job of a shell, which can bring it back. Straight under tmux, ssh or docker it is not.
func hasShell() bool {
	session, err := unix.Getsid(0)
	return err == nil && session != syscall.Getpgrp()
}

// suspendJob is for Ctrl+Z. It stops the whole job, as the terminal would, since a shell may be waiting on a script around us.
func (a *app) suspendJob() screen.Action {
	if !hasShell() {
		return screen.Fail{Err: errors.New("there is no shell to come back from, so the board is not suspended")}
	}
	return a.whileAway(func() error { return a.stop(-syscall.Getpgrp()) })
}

// followJobSignals suspends at SIGTSTP, and takes the terminal back after any stop, until the program ends.
func (a *app) followJobSignals(program *tea.Program) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTSTP, syscall.SIGCONT)
	defer signal.Stop(signals)
	for {
		away := func() error { return nil }
		select {
		case <-a.ctx.Done():
			return
		case which := <-signals:
			if which == syscall.SIGTSTP {
				away = func() error { return a.stop(os.Getpid()) }
			}
		}
		if !a.paging.Load() {
			program.Send(onLoop(func() screen.Action { return a.whileAway(away) }))
		} else if hasShell() {
			_ = away() // The pager has the terminal, and puts it right itself.
		}
	}
}

// stop returns once the process runs again. It sends SIGSTOP, as SIGTSTP is caught.
func (a *app) stop(target int) error {
	if desk := a.options.Desk; desk != nil {
		defer desk.StepAside()()
	}
	if a.options.Title {
		// The count would go stale, so the window gets its earlier title back for now.
		write(os.Stdout, popTitle)
		defer write(os.Stdout, pushTitle)
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(target, syscall.SIGSTOP); err != nil {
		return err
	}
	<-continued
	return nil
}

// whileAway restores the terminal, calls f, and then takes the terminal and draws it anew.
func (a *app) whileAway(f func() error) screen.Action {
	a.root.Suspend()
	a.handOver(f, func(err error) screen.Action { return screen.Fail{Err: err} })
	return nil
}
