// Package host runs commands on the runner's own machine.
package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"blaiseboard/internal/runner/lineage"
	"blaiseboard/internal/runner/plug"
)

// reapTimeout bounds the wait for killed processes to go.
const reapTimeout = 5 * time.Second

// Machine is the host. Every command inherits Env, as NAME=value pairs.
type Machine struct{ Env []string }

// Inherited returns the variables that every command gets.
func (m Machine) Inherited() []string { return m.Env }

// Import implements plug.Machine.
func (Machine) Import(_ context.Context, path string) (string, error) { return path, nil }

// Reap kills the group of each process with the mark, even one that left the
// command's own group. It needs /proc, and finds nothing on a system without it.
func (Machine) Reap(ctx context.Context, mark string) error {
	ctx, cancel := context.WithTimeout(ctx, reapTimeout)
	defer cancel()
	for killMarked(mark) {
		select {
		case <-time.After(2 * time.Millisecond):
		case <-ctx.Done():
			return errors.New("some of its processes outlived SIGKILL")
		}
	}
	return nil
}

// searching keeps many searches from each taking a descriptor and a thread.
var searching sync.Mutex

func killMarked(mark string) (found bool) {
	searching.Lock()
	defer searching.Unlock()
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		if pid, err := strconv.Atoi(filepath.Base(path)); err == nil && isMarked(pid, mark) {
			group, err := syscall.Getpgid(pid)
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				found = true
			}
			if err == nil && group > 1 && group != syscall.Getpgrp() {
				_ = syscall.Kill(-group, syscall.SIGKILL)
			}
		}
	}
	return found
}

// isMarked also finds a process that cleared its environment. A zombie has neither that nor a command line.
func isMarked(pid int, mark string) bool {
	dir := "/proc/" + strconv.Itoa(pid)
	if lineage.Bears(pid, mark) {
		commandLine, _ := os.ReadFile(dir + "/cmdline")
		return len(commandLine) > 0
	}
	environ, _ := os.ReadFile(dir + "/environ")
	return bytes.Contains(environ, []byte(plug.MarkVariable+"="+mark+"\x00"))
}

func checkDir(dir string) error {
	if _, err := os.Stat(dir); dir != "" && err != nil {
		return fmt.Errorf("%w: %w", plug.ErrNoDirectory, err)
	}
	return nil
}
