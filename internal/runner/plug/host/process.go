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

	"blaiseboard/internal/runner/lineage"
	"blaiseboard/internal/runner/plug"
)

// inputTimeout is how long input is still offered after a command exits.
const inputTimeout = time.Second

// starting bounds the commands that are being started, each of which briefly holds twice its usual descriptors.
var starting = make(chan struct{}, 4)

// guardScript reads a process group's id, and kills that group when its input
// closes. The runner holds the other end, so not even kill -9 leaves a command behind.
const guardScript = `read -r group || exit; read -r _; kill -s KILL -- "-$group"`

// startScript waits until descriptor 3 closes, by when it has its tag. The shell then
// looks the program up on the command's own PATH, not on the runner's.
const startScript = `read -r _ <&3; exec "$@" 3<&-`

type process struct {
	machine    Machine
	mark       string
	group      int
	guard      *exec.Cmd
	guardInput io.WriteCloser
	out        outputs
	done       chan struct{}
	err        error
	finish     sync.Once
}

// Start implements plug.Machine.
func (m Machine) Start(ctx context.Context, command plug.Command) (plug.Process, error) {
	if err := cmp.Or(context.Cause(ctx), checkDir(command.Dir)); err != nil {
		return nil, err
	}
	cmd := detached(slices.Concat([]string{startScript, "sh"}, command.Args)...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = command.Dir, command.Stdin, inputTimeout
	cmd.Env = slices.Clone(m.Env)
	for name, value := range command.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env = append(cmd.Env, plug.MarkVariable+"="+command.Mark)

	starting <- struct{}{}
	defer func() { <-starting }()
	p := &process{machine: m, mark: command.Mark, guard: detached(guardScript), done: make(chan struct{})}
	defer p.out.closeWriteEnds()
	cmd.Stdout, cmd.Stderr = p.out.to(command.Stdout), p.out.to(command.Stderr)
	err := cmp.Or(p.out.err, p.startGuard())
	if err == nil {
		err = startTagged(cmd, command.Mark)
	}
	if err != nil {
		p.letGo()
		return nil, nameLimit(err)
	}
	p.group = cmd.Process.Pid
	_, _ = fmt.Fprintln(p.guardInput, p.group)
	go func() {
		defer close(p.done)
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
		p.out.finish()
	}()
	return p, nil
}

func startTagged(cmd *exec.Cmd, mark string) error {
	gate, release, err := os.Pipe()
	if err != nil {
		return err
	}
	defer gate.Close()
	defer release.Close()
	cmd.ExtraFiles = []*os.File{gate}
	if err := cmd.Start(); err != nil {
		return err
	}
	lineage.Tag(cmd.Process.Pid, mark)
	return nil
}

// nameLimit says which of the system's limits an error stands for.
func nameLimit(err error) error {
	switch {
	case errors.Is(err, syscall.EAGAIN):
		return fmt.Errorf("this user has no room for another process (ulimit -u, or a service's TasksMax): %w", err)
	case errors.Is(err, syscall.EMFILE):
		return fmt.Errorf("the runner has no room for another open file (ulimit -n): %w", err)
	}
	return err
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

func (p *process) Leave() {
	p.finish.Do(func() {
		select {
		case <-p.done:
			p.out.handOver()
			p.letGo()
		default:
			p.dismissGuard()
			go func() {
				<-p.done
				p.out.handOver()
				p.out.close()
			}()
		}
	})
}

func (p *process) Kill() {
	p.finish.Do(func() {
		_ = syscall.Kill(-p.group, syscall.SIGKILL)
		_ = p.machine.Reap(context.Background(), p.mark)
		select {
		case <-p.done:
		case <-time.After(reapTimeout):
		}
		p.letGo()
	})
}

func (p *process) letGo() {
	p.dismissGuard()
	p.out.close()
}

func (p *process) dismissGuard() {
	if p.guard.Process != nil {
		_ = p.guard.Process.Kill()
		_ = p.guard.Wait()
	}
}
