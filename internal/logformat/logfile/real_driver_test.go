//go:build realagents

package logfile_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
	"blaiseboard/internal/testkit/realagents"
)

type object = map[string]any

// bench is a home and a repository for a real agent, with a mock model of its own.
type bench struct {
	*mockmodel.Model
	home, repo string
	env        []string
}

const benchBranch = "stock-take"

func newBench(t *testing.T) *bench {
	b := &bench{Model: new(mockmodel.Model), home: t.TempDir()}
	server := httptest.NewServer(b.Model)
	t.Cleanup(server.Close)
	b.repo = filepath.Join(b.home, "shop")
	b.env = append(realagents.Prepare(t, b.home, server.URL), "HOME="+b.home, "PATH="+realagents.Bin(t)+":/usr/bin:/bin", "SHELL=/bin/bash")
	b.write(t, "shop/tax.py", "RATE = 0.19\n")
	git := exec.Command("sh", "-ec", "git init -qb "+benchBranch+"; git add .; git -c user.name=test -c user.email=test@example.com commit -qm start")
	git.Dir, git.Env = b.repo, b.env
	testkit.Must(t, git.Run())
	return b
}

func (b *bench) write(t *testing.T, name, content string) {
	path := filepath.Join(b.home, name)
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o644))
}

// made reports whether a file is in the repository, which shows whether a command ran.
func (b *bench) made(name string) bool {
	_, err := os.Stat(filepath.Join(b.repo, name))
	return err == nil
}

// process is an agent that takes and prints lines of JSON.
type process struct {
	t       *testing.T
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Scanner
	printed strings.Builder
	// hear is given every line, so that it can answer the agent's requests.
	hear func(gjson.Result)
}

func (b *bench) start(t *testing.T, program string, args ...string) *process {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	p := &process{t: t, command: exec.CommandContext(ctx, filepath.Join(realagents.Bin(t), program), args...), hear: func(gjson.Result) {}}
	p.command.Dir, p.command.Env = b.repo, b.env
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.command.Cancel = func() error { return syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) }
	var err error
	p.in, err = p.command.StdinPipe()
	testkit.Must(t, err)
	out, err := p.command.StdoutPipe()
	testkit.Must(t, err)
	p.out = bufio.NewScanner(out)
	p.out.Buffer(nil, 16<<20)
	testkit.Must(t, p.command.Start())
	t.Cleanup(func() {
		cancel()
		_ = p.command.Wait()
	})
	return p
}

func (p *process) send(message object) { testkit.Must(p.t, json.NewEncoder(p.in).Encode(message)) }

// until reads up to the first line in which a field has a value.
func (p *process) until(field, value string) gjson.Result {
	p.t.Helper()
	for p.out.Scan() {
		line := gjson.Parse(p.out.Text())
		p.printed.WriteString(line.Raw + "\n")
		p.hear(line)
		if line.Get(field).String() == value {
			return line
		}
	}
	printed := p.printed.String()
	p.t.Fatalf("the agent ended before %s was %s. It last printed:\n%s", field, value, printed[max(0, len(printed)-2000):])
	return gjson.Result{}
}

// finish lets the agent end, and returns all that it printed.
func (p *process) finish() string {
	_ = p.in.Close()
	for p.out.Scan() {
		p.printed.WriteString(p.out.Text() + "\n")
	}
	_ = p.command.Wait() // A failed turn is what some stories are about.
	return p.printed.String()
}

// keep copies a file or a directory of logs to where KEEP_LOGS says, if it is set. Its name loses its dot.
func (b *bench) keep(t *testing.T, name string) {
	if os.Getenv("KEEP_LOGS") == "" {
		return
	}
	to := filepath.Join(os.Getenv("KEEP_LOGS"), strings.TrimPrefix(name, "."))
	testkit.Must(t, os.MkdirAll(filepath.Dir(to), 0o755))
	testkit.Must(t, exec.Command("cp", "-R", filepath.Join(b.home, name), filepath.Dir(to)).Run())
}

func personDenies(call string) bool { return strings.Contains(call, "never") }
