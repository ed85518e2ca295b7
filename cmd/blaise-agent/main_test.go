package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	rt "blaiseboard/internal/runner/runnertest"
)

var update = flag.Bool("update", false, "rewrite docs/agent-commands.md")

func TestMain(m *testing.M) {
	// These tests mostly wait on other processes, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "4")
	rt.Main(m)
}

func project(t *testing.T, config string) *rt.Project {
	t.Helper()
	t.Parallel()
	return rt.NewProject(t, config)
}

func reference(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("# blaise-agent commands\n\n<!-- Generated: go test ./cmd/blaise-agent -run Reference -update -->\n\n")
	page.WriteString("A command exits 1 on an error and 2 on wrong usage. `blaise-agent --version` prints the version, and\n")
	page.WriteString("`blaise-agent completion bash|zsh|fish|powershell` prints a completion script.\n")
	for _, cmd := range root.Commands() {
		if cmd.Hidden {
			continue
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n", cmd.UseLine(), cmd.Short)
		if cmd.Long != "" {
			fmt.Fprintf(&page, "\n%s\n", cmd.Long)
		}
		if cmd.Example != "" {
			fmt.Fprintf(&page, "\n```sh\n%s\n```\n", strings.ReplaceAll(cmd.Example, "  ", ""))
		}
		if cmd.HasFlags() {
			page.WriteString("\n| Flag | Default | Meaning |\n|---|---|---|\n")
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), f.DefValue, usage)
		})
	}
	return page.String()
}

func TestReferenceIsFresh(t *testing.T) {
	path, want := filepath.Join(rt.Root(), "docs", "agent-commands.md"), reference(rootCommand())
	if *update {
		rt.Check(t, os.WriteFile(path, []byte(want), 0o644))
	}
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Fatal("docs/agent-commands.md is stale: run go test ./cmd/blaise-agent -run Reference -update")
	}
}

func TestInitCheckAndExitCodes(t *testing.T) {
	p := project(t, "")
	listen := []string{"blaise-agent", "listen", "--addr", "127.0.0.1:0"}
	rt.Contains(t, p.Run(1, listen...), "blaise-agent init")
	p.Run(0, "blaise-agent", "init")
	rt.Contains(t, p.Run(0, "blaise-agent", "check"), "plug blaise:shell", "valid")
	rt.Contains(t, p.Run(1, append(listen, "--store", "sessions.db")...), "postgres://")
	if out := p.Run(1, append(listen, "--store", "postgres://me:hunter2@127.0.0.1:port/db")...); strings.Contains(out, "hunter2") {
		t.Errorf("the password shows: %s", out)
	}

	const broken = "version: 1\nsetup:\n  - use: blaise:shel\n"
	p.Write("blaise.yml", broken)
	rt.Contains(t, p.Run(1, "blaise-agent", "init"), "already there")
	rt.Equal(t, p.Read("blaise.yml"), broken)
	rt.Contains(t, p.Run(1, listen...), "blaise.yml: line 3", `did you mean "blaise:shell"?`)
	for _, wrong := range []string{"lisen", "listen --idle-policy nap", "listen --idle 0", "listen --tls-cert x", "check a b"} {
		rt.Contains(t, p.Run(2, strings.Fields("blaise-agent "+wrong)...), "--help")
	}
	rt.Contains(t, p.Run(0, "blaise-agent", "--version"), "blaise-agent version ")
	rt.Contains(t, p.Run(0, "blaise-agent", "completion", "bash"), "complete ")
	p.Run(0, "blaise-agent", "manual", "man")
	rt.Contains(t, p.Read("man/blaise-agent-listen.1"), "--idle-policy")
}

func TestEachBinaryLinksOnlyWhatItNeeds(t *testing.T) {
	for pkg, unwanted := range map[string][]string{
		rt.AgentPackage:             {"charmbracelet"},
		"blaiseboard/internal/demo": {"pgx", "sqlite", "acp-go-sdk"},
	} {
		deps, err := exec.Command("go", "list", "-deps", pkg).Output()
		rt.Check(t, err)
		for _, name := range unwanted {
			if strings.Contains(string(deps), name) {
				t.Errorf("%s links %s", pkg, name)
			}
		}
	}
}

func TestAgentNames(t *testing.T) {
	for command, want := range map[string]string{
		"gemini --acp": "gemini", "KEY=a/b /opt/bin/agent --key secret": "agent", "npx -y @scope/claude-agent-acp": "claude-agent-acp",
	} {
		rt.Equal(t, agentName(command), want)
	}
}
