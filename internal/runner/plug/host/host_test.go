package host_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/host"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
)

func place(t *testing.T) plug.Place {
	t.Parallel()
	return plug.Place{Machine: host.Machine{Env: []string{"PATH=" + os.Getenv("PATH")}}, Dir: t.TempDir()}
}

func script(text string) plug.Command { return plug.Command{Args: []string{"sh", "-c", text}} }

func awaitFile(t *testing.T, p plug.Place, name string) (text string) {
	testkit.Eventually(t, name+" is written", func() bool {
		data, _ := os.ReadFile(filepath.Join(p.Dir, name))
		text = string(data)
		return strings.HasSuffix(text, "\n")
	})
	return text
}

func TestCancellingEndsEverythingThatACommandStarted(t *testing.T) {
	p := place(t)
	// One child drops the mark and the other leaves the group, so that each way of finding them is needed.
	children := "env -i sleep 600 & echo $! >grouped; "
	names := []string{"grouped"}
	if _, err := exec.LookPath("setsid"); err == nil {
		children, names = children+"setsid sh -c 'echo $$ >detached; exec sleep 600' & ", append(names, "detached")
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	ended := make(chan error)
	go func() { ended <- p.Run(ctx, script("echo stuck >&2; "+children+"wait")) }()
	var pids []string
	for _, name := range names {
		pids = append(pids, awaitFile(t, p, name))
	}
	cancel(errors.New("time is up"))
	testkit.Equal(t, (<-ended).Error(), "time is up: stuck")
	for _, pid := range pids {
		testkit.Eventually(t, "the child is gone", func() bool { return !rt.Alive(t, pid) })
	}
}

func TestWhatAHookLeavesRunningLivesOnAndCanStillWrite(t *testing.T) {
	p := place(t)
	out, err := p.Output(t.Context(), script(`(for i in $(seq 1200); do [ -e go ] && break; sleep 0.05; done; echo late; echo ok >lived) & echo started`))
	testkit.Must(t, err)
	testkit.Equal(t, out, "started")
	testkit.Must(t, os.WriteFile(filepath.Join(p.Dir, "go"), nil, 0o600))
	awaitFile(t, p, "lived")
}

func TestOutputIsBounded(t *testing.T) {
	p := place(t)
	_, err := p.Output(t.Context(), script("yes | head -c 3000000"))
	testkit.Contains(t, err.Error(), "more than the limit")
	err = p.Run(t.Context(), script("seq 100000 >&2; exit 1"))
	testkit.Contains(t, err.Error(), "left out", "100000")
	if len(err.Error()) > 2000 {
		t.Errorf("the error has %d bytes", len(err.Error()))
	}
}

// countingWriter is not a file, so the runner itself has to copy to it.
type countingWriter struct{ atomic.Int64 }

func (w *countingWriter) Write(p []byte) (int, error) {
	w.Add(int64(len(p)))
	return len(p), nil
}

func TestALeftoverThatPrintsCostsTheRunnerNothing(t *testing.T) {
	p := place(t)
	var copied countingWriter
	command := script(`(while [ ! -e go ] && [ -d "$PWD" ]; do sleep 0.02; done; yes | head -c 5000000 && echo ok >printed) & echo started`)
	command.Stdout = &copied
	testkit.Must(t, p.Run(t.Context(), command))
	testkit.Must(t, os.WriteFile(filepath.Join(p.Dir, "go"), nil, 0o600))
	awaitFile(t, p, "printed")
	testkit.Equal(t, copied.Load(), int64(len("started\n")))
}
