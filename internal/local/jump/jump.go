// Package jump takes a person to the tmux pane in which a process runs, or says where that process is.
// It reads no pane's screen, and sends none a key.
package jump

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"blaiseboard/internal/local/process"
)

// patience bounds each program that is asked, since a tmux server can be stuck.
const patience = 3 * time.Second

// To selects a process's pane. It has arrived only if the terminal of this program now shows that pane.
// Otherwise where is a sentence that says how to get there.
func To(ctx context.Context, pid int) (arrived bool, where string, err error) {
	line := lineage(pid)
	if len(line) == 0 {
		return false, "", errors.New("its process has ended")
	}
	if !slices.ContainsFunc(line, isTmux) {
		return false, "It is not in tmux. " + describe(ctx, pid), nil
	}
	for _, server := range servers() {
		panes := slices.DeleteFunc(server.panes(ctx), func(p pane) bool { return !slices.Contains(line, p.process) })
		if len(panes) > 0 {
			return server.show(ctx, panes)
		}
	}
	return false, "It is in a tmux whose socket was not found. " + describe(ctx, pid), nil
}

// lineage lists a living process, and then those that it is under.
func lineage(pid int) (line []int) {
	for pid > 0 && !slices.Contains(line, pid) {
		info, found := process.Find(pid)
		if !found {
			break
		}
		line, pid = append(line, pid), info.Parent
	}
	return line
}

func isTmux(pid int) bool {
	info, _ := process.Find(pid)
	return strings.HasPrefix(info.Name, "tmux")
}

// describe names the process, and its terminal if ps knows that.
func describe(ctx context.Context, pid int) string {
	terminal, err := output(ctx, "ps", "-o", "tty=", "-p", strconv.Itoa(pid))
	if err != nil || strings.Trim(terminal, "?") == "" {
		return fmt.Sprintf("It is process %d.", pid)
	}
	return fmt.Sprintf("It is process %d, on the terminal %s.", pid, terminal)
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	text := strings.TrimSpace(string(out))
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", program, err, text)
	}
	return text, nil
}
