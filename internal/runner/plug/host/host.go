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
	entry := []byte(plug.MarkVariable + "=" + mark + "\x00")
	ctx, cancel := context.WithTimeout(ctx, reapTimeout)
	defer cancel()
	for killMarked(entry) {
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

func killMarked(entry []byte) (found bool) {
	searching.Lock()
	defer searching.Unlock()
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		environ, _ := os.ReadFile(path)
		if pid, err := strconv.Atoi(filepath.Base(filepath.Dir(path))); err == nil && bytes.Contains(environ, entry) {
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

func checkDir(dir string) error {
	if _, err := os.Stat(dir); dir != "" && err != nil {
		return fmt.Errorf("the working directory is not there: %w", err)
	}
	return nil
}
