package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"blaiseboard/internal/runner/plug"
)

// outputTimeout is how long output is awaited after a command exits. It runs
// out only where something in the background has kept the pipe.
const outputTimeout = time.Second

// guardScript reads a process group's id, and kills that group when its input
// closes. The runner holds the other end, so not even kill -9 leaves a command behind.
const guardScript = `read -r group || exit; read -r _; kill -s KILL -- "-$group"`

type process struct {
	machine    Machine
	mark       string
	group      int
	guard      *exec.Cmd
	guardInput io.WriteCloser
	done       chan struct{}
	err        error
	finish     sync.Once
}

// Start implements plug.Machine.
func (m Machine) Start(ctx context.Context, command plug.Command) (plug.Process, error) {
	if err := cmp.Or(context.Cause(ctx), checkDir(command.Dir)); err != nil {
		return nil, err
	}
	// The shell looks the program up on the command's own PATH, not on the runner's.
	cmd := detached(slices.Concat([]string{`exec "$@"`, "sh"}, command.Args)...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = command.Dir, command.Stdin, outputTimeout
	cmd.Env = slices.Clone(m.Env)
	for name, value := range command.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env = append(cmd.Env, plug.MarkVariable+"="+command.Mark)

	var out outputs
	defer out.closeWriteEnds()
	cmd.Stdout, cmd.Stderr = out.to(command.Stdout), out.to(command.Stderr)
	p := &process{machine: m, mark: command.Mark, guard: detached(guardScript), done: make(chan struct{})}
	if err := cmp.Or(out.err, p.startGuard()); err != nil {
		p.Leave()
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		p.Leave()
		return nil, err
	}
	p.group = cmd.Process.Pid
	_, _ = fmt.Fprintln(p.guardInput, p.group)
	go func() {
		defer close(p.done)
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
		out.wait()
	}()
	return p, nil
}

// detached returns a shell in a session of its own: a new process group, with no terminal to read or type into.
func detached(args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c"}, args...)...)
	cmd.Env, cmd.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func (p *process) startGuard() (err error) {
	if p.guardInput, err = p.guard.StdinPipe(); err != nil {
		return err
	}
	return p.guard.Start()
}

func (p *process) Done() <-chan struct{} { return p.done }
func (p *process) Err() error            { return p.err }
func (p *process) Leave()                { p.finish.Do(p.dismissGuard) }

func (p *process) Kill() {
	p.finish.Do(func() {
		_ = syscall.Kill(-p.group, syscall.SIGKILL)
		_ = p.machine.Reap(context.Background(), p.mark)
		p.dismissGuard()
		select {
		case <-p.done:
		case <-time.After(reapTimeout):
		}
	})
}

func (p *process) dismissGuard() {
	if p.guard.Process != nil {
		_ = p.guard.Process.Kill()
		_ = p.guard.Wait()
	}
}

// outputs copies a command's output for as long as anything writes it, so that
// a server that a hook left running never meets a closed pipe.
type outputs struct {
	ends   []*os.File
	copied []chan struct{}
	err    error
}

func (o *outputs) to(w io.Writer) io.Writer {
	if _, direct := w.(*os.File); direct || w == nil {
		return w
	}
	from, end, err := os.Pipe()
	if err != nil {
		o.err = err
		return nil
	}
	copied := make(chan struct{})
	o.ends, o.copied = append(o.ends, end), append(o.copied, copied)
	go func() {
		defer close(copied)
		defer from.Close()
		_, _ = io.Copy(w, from)
	}()
	return end
}

func (o *outputs) closeWriteEnds() {
	for _, end := range o.ends {
		_ = end.Close()
	}
}

func (o *outputs) wait() {
	deadline := time.After(outputTimeout)
	for _, copied := range o.copied {
		select {
		case <-copied:
		case <-deadline:
			return
		}
	}
}
