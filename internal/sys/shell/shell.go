// Package shell runs a command line that the user wrote. Text from a session
// only ever reaches it on stdin.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// Command prepares a line for the platform's shell.
func Command(ctx context.Context, line string) *exec.Cmd {
	if runtime.GOOS == "windows" {
		return exec.CommandContext(ctx, "cmd", "/C", line)
	}
	return exec.CommandContext(ctx, "sh", "-c", line)
}

// OnFile is [Command] with a path as the line's last argument. The shell does not read the path as words.
func OnFile(ctx context.Context, line, path string) *exec.Cmd {
	if runtime.GOOS == "windows" {
		return exec.CommandContext(ctx, "cmd", "/C", line, path)
	}
	return exec.CommandContext(ctx, "sh", "-c", line+` "$1"`, "sh", path)
}

// Output runs a line and returns what it printed. An error includes its stderr.
func Output(ctx context.Context, line string, stdin io.Reader) (string, error) {
	cmd := Command(ctx, line)
	cmd.Stdin, cmd.WaitDelay = stdin, time.Second
	out, err := cmd.Output()
	switch exit := new(exec.ExitError); {
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil // It succeeded, and left something running that holds its output open.
	case err != nil && ctx.Err() != nil:
		err = fmt.Errorf("it did not finish in time: %w", ctx.Err())
	case errors.As(err, &exit) && len(exit.Stderr) > 0:
		err = fmt.Errorf("%w: %.300s", err, strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}
