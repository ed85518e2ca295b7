//go:build unix

package shell_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/sys/shell"
)

func TestStdinIsOnlyData(t *testing.T) {
	const text = "$(echo no); `echo no`\n"
	if out, err := shell.Output(t.Context(), "cat", strings.NewReader(text)); out != text || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestFailureSaysWhy(t *testing.T) {
	if _, err := shell.Output(t.Context(), "echo locked >&2; exit 3", nil); err == nil || err.Error() != "exit status 3: locked" {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := shell.Output(ctx, "exec sleep 60", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestLeavingAJobInTheBackgroundIsNoFailure(t *testing.T) {
	if out, err := shell.Output(t.Context(), "sleep 3 & echo key", nil); out != "key\n" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}
