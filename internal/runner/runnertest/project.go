package runnertest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/testkit"
)

// AgentPackage is the runner's command.
const AgentPackage = "blaiseboard/cmd/blaise-agent"

// Project is a directory with a blaise.yml, and a home of its own. Nothing of the machine's settings reaches it.
type Project struct {
	T         testing.TB
	Dir, Home string
	Env       []string
	// user is nil for the tests' own.
	user *syscall.Credential
}

// NewProject makes a project, with no blaise.yml if config is empty.
func NewProject(t testing.TB, config string) *Project {
	t.Helper()
	root, err := os.MkdirTemp("", "blaise-project-")
	testkit.Must(t, err)
	root, err = filepath.EvalSymlinks(root)
	testkit.Must(t, err)
	// A killed runner's agents outlive it by a moment, and may write here while this is removed.
	t.Cleanup(func() { testkit.Poll(func() bool { return os.RemoveAll(root) == nil }) })
	p := &Project{T: t, Dir: filepath.Join(root, "shop"), Home: filepath.Join(root, "home")}
	testkit.Must(t, os.MkdirAll(filepath.Join(p.Home, "bin"), 0o755))
	testkit.Must(t, os.Mkdir(p.Dir, 0o755))
	search := []string{filepath.Join(p.Home, "bin"), filepath.Dir(testkit.Binary(t, AgentPackage)), os.Getenv("PATH")}
	p.Env = []string{"HOME=" + p.Home, "PATH=" + strings.Join(search, ":"), "BLAISE_TOKEN=" + Token, "DOCKER_HOST=" + os.Getenv("DOCKER_HOST")}
	if config != "" {
		p.Write("blaise.yml", config)
	}
	return p
}

// Write writes a file of the project.
func (p *Project) Write(name, text string) {
	p.T.Helper()
	testkit.Must(p.T, os.WriteFile(filepath.Join(p.Dir, name), []byte(text), 0o644))
	if p.user != nil {
		testkit.Must(p.T, os.Chown(filepath.Join(p.Dir, name), int(p.user.Uid), int(p.user.Gid)))
	}
}

// Read returns a file of the project, or "" if it is not there.
func (p *Project) Read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.Dir, name))
	return string(data)
}

// Script puts a shell script first on the project's PATH.
func (p *Project) Script(name, script string) {
	p.T.Helper()
	// A child writes it: a file that this process has open cannot be run while a fork still shares it.
	write := exec.Command("sh", "-c", `cat >"$0.new" && chmod +x "$0.new" && mv "$0.new" "$0"`, filepath.Join(p.Home, "bin", name))
	write.Stdin = strings.NewReader("#!/bin/sh\n" + script + "\n")
	_, err := testkit.Output(write)
	testkit.Must(p.T, err)
}

// Command returns a command that runs in the project, and is looked up on its PATH.
func (p *Project) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", `exec "$@"`, "sh"}, args...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.Dir, p.Env, &syscall.SysProcAttr{Credential: p.user}
	return cmd
}

// Run runs a command that must exit with this code, and returns all that it wrote.
func (p *Project) Run(code int, args ...string) string {
	p.T.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), testkit.Patience)
	defer cancel()
	cmd := p.Command(ctx, args...)
	out, err := testkit.Output(cmd)
	if cmd.ProcessState.ExitCode() != code {
		p.T.Fatalf("%v exited with %d, want %d: %v\n%s", args, cmd.ProcessState.ExitCode(), code, err, out)
	}
	return out
}

// Instance is a running blaise-agent listen.
type Instance struct {
	Client
	Process *os.Process
	Log     *plug.Tail
	cmd     *exec.Cmd
	exited  chan struct{}
}

var listening = regexp.MustCompile(`msg=listening url=(\S+) `)

// Listen starts the runner on a free port, and waits until it serves.
func (p *Project) Listen(flags ...string) *Instance {
	p.T.Helper()
	return p.Start(slices.Concat([]string{"blaise-agent", "listen", "--addr", "127.0.0.1:0"}, flags)...)
}

// Start is Listen for a whole command line.
func (p *Project) Start(args ...string) *Instance {
	p.T.Helper()
	in := &Instance{Log: plug.NewTail(1 << 20), cmd: p.Command(context.Background(), args...), exited: make(chan struct{})}
	in.cmd.Stdout, in.cmd.Stderr = in.Log, in.Log
	testkit.Must(p.T, in.cmd.Start())
	in.Process = in.cmd.Process
	go func() {
		_ = in.cmd.Wait()
		close(in.exited)
	}()
	p.T.Cleanup(func() {
		in.Signal(syscall.SIGKILL)
		if p.T.Failed() {
			p.T.Logf("the runner's log:\n%s", in.Log)
		}
	})
	testkit.Eventually(p.T, "the runner listens", func() bool { return in.gone() || listening.MatchString(in.Log.String()) })
	if in.gone() {
		p.T.Fatal("the runner exited")
	}
	in.Client = Client{p.T, listening.FindStringSubmatch(in.Log.String())[1], Token}
	return in
}

func (in *Instance) gone() bool {
	select {
	case <-in.exited:
		return true
	default:
		return false
	}
}

// Signal sends a signal that ends the runner, and returns its exit code.
func (in *Instance) Signal(signal os.Signal) int {
	_ = in.Process.Signal(signal)
	if !testkit.Poll(in.gone) {
		return -2
	}
	return in.cmd.ProcessState.ExitCode()
}

// Alive reports whether the process whose id is in this text runs. A zombie does not.
func Alive(t testing.TB, pid string) bool {
	t.Helper()
	pid = strings.TrimSpace(pid)
	_, err := strconv.Atoi(pid)
	testkit.Must(t, err)
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	return len(state) > 0 && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}
