//go:build unix && realagents

package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
	"blaiseboard/internal/testkit/realagents"
)

const realRules = `notify: {command: cat >>../told.jsonl}
rules:
  - {name: touch, verdict: allow, tool: bash, command: touch *}
  - {name: texts, verdict: allow, tool: "edit, move", path: "*.txt"}
  - {name: secrets, verdict: deny, tool: edit, path: secrets/**, reason: Leave the secrets alone.}
`

type input = map[string]any

// Each script runs a command, edits a text file, and then tries to change a secret.
var realScripts = map[string]func(dir string) []mockmodel.Reply{
	"claude-agent-acp": func(dir string) []mockmodel.Reply {
		return []mockmodel.Reply{
			mockmodel.Use("Bash", input{"command": "touch made", "description": "Make it"}),
			mockmodel.Use("Read", input{"file_path": dir + "/a.txt"}),
			mockmodel.Use("Edit", input{"file_path": dir + "/a.txt", "old_string": "old", "new_string": "new"}),
			mockmodel.Use("Write", input{"file_path": dir + "/secrets/more", "content": "x"}),
		}
	},
	"codex-acp": func(string) []mockmodel.Reply {
		return []mockmodel.Reply{
			mockmodel.Use("exec_command", input{"cmd": "touch made", "sandbox_permissions": "require_escalated", "justification": "Make it"}),
			mockmodel.Use("apply_patch", "*** Begin Patch\n*** Update File: a.txt\n@@\n-old\n+new\n*** End Patch\n"),
			mockmodel.Use("apply_patch", "*** Begin Patch\n*** Update File: secrets/key\n*** Move to: key.txt\n@@\n-key\n+moved\n*** End Patch\n"),
		}
	},
	"opencode acp": func(dir string) []mockmodel.Reply {
		return []mockmodel.Reply{
			mockmodel.Use("bash", input{"command": "touch made", "description": "Make it"}),
			mockmodel.Use("read", input{"filePath": dir + "/a.txt"}),
			mockmodel.Use("edit", input{"filePath": dir + "/a.txt", "oldString": "old", "newString": "new"}),
			mockmodel.Use("write", input{"filePath": dir + "/secrets/more", "content": "x"}),
		}
	},
}

func TestRulesAnswerWhatEachRealAgentSends(t *testing.T) {
	for command, replies := range realScripts {
		t.Run(command, func(t *testing.T) {
			testkit.Binary(t, "blaiseboard/cmd/blaiseboard")
			p, mock := rt.NewProject(t, ""), &mockmodel.Model{}
			server := httptest.NewServer(mock)
			defer server.Close()
			testkit.Must(t, os.Mkdir(filepath.Join(p.Dir, "secrets"), 0o755))
			for name, text := range map[string]string{"a.txt": "old\n", "secrets/key": "key\n", "../rules.yml": realRules} {
				p.Write(name, text)
			}
			boardsEnv := p.Env
			p.Env = slices.Concat(p.Env, realagents.Prepare(t, p.Home, server.URL))
			p.Env = append(p.Env, "PATH="+strings.Join([]string{realagents.Bin(t), filepath.Dir(testkit.Binary(t, rt.AgentPackage)), "/usr/bin", "/bin"}, ":"))
			p.Run(0, "blaise-agent", "init")
			runner := p.Listen("--agent", command)
			defer runner.Signal(os.Interrupt)
			p.Env = boardsEnv

			watcher := p.Command(t.Context(), "blaiseboard", "watch", "--config", "../rules.yml")
			testkit.Must(t, watcher.Start())
			t.Cleanup(func() { _ = watcher.Wait() })
			id := strings.TrimSpace(p.Run(0, "blaiseboard", "new", mock.Script("rules", append(replies(p.Dir), mockmodel.Reply{Text: "Done."})...)))

			var decided []string
			testkit.Eventually(t, "the rules have answered, or a person is needed", func() bool {
				decided = nil
				for line := range strings.Lines(p.Read("../home/.local/state/blaiseboard/decisions.jsonl")) {
					if rule := gjson.Get(line, "rule").Str; rule != "" {
						decided = append(decided, gjson.Get(line, "action").Str+" "+rule)
					}
				}
				return len(decided) >= 3 || p.Read("../told.jsonl") != ""
			})
			if len(decided) < 3 {
				t.Log(p.Run(0, "blaiseboard", "export", id))
			}
			testkit.Equal(t, decided, []string{"allow touch", "allow texts", "deny secrets"})
			p.Run(0, "blaiseboard", "wait", id)
			testkit.Equal(t, p.Run(0, "sh", "-c", "ls . secrets; cat a.txt"), ".:\na.txt\nblaise.yml\nmade\nsecrets\n\nsecrets:\nkey\nnew\n")
		})
	}
}
