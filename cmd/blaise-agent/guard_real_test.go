//go:build realagents

package main

import (
	"net/http/httptest"
	"strings"
	"testing"

	"blaiseboard/internal/protocol/wire"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
	"blaiseboard/internal/testkit/realagents"
	"blaiseboard/model"
)

func TestRealAgentsKeepWhatWasSavedWhileTheirCallWaited(t *testing.T) {
	for command, replace := range map[string]func(file string) []mockmodel.Reply{
		"codex-acp": func(string) []mockmodel.Reply {
			return []mockmodel.Reply{mockmodel.Use("apply_patch", "*** Begin Patch\n*** Add File: a.txt\n+new\n*** End Patch\n")}
		},
		"opencode acp": func(file string) []mockmodel.Reply {
			return []mockmodel.Reply{mockmodel.Use("read", object{"filePath": file}), mockmodel.Use("write", object{"filePath": file, "content": "new\n"})}
		},
	} {
		t.Run(command, func(t *testing.T) {
			s := newShift(t, command)
			s.play("replace", append(replace(s.path("a.txt")), mockmodel.Reply{Text: "I see."}, mockmodel.Reply{Text: "I see."})...)
			call := s.asks("a.txt")
			s.project.Write("a.txt", "my work")
			s.Send(wire.Allow(call.ID))
			s.finishes("I see.")
			testkit.Equal(t, s.project.Read("a.txt"), "my work")
			requests := s.model.Requests("replace")
			testkit.Contains(t, requests[len(requests)-1].Body, "changed while it waited")
		})
	}
}

func TestRealAgentCodexHasItsSandboxBehindHide(t *testing.T) {
	p, mock := rt.NewProject(t, "version: 1\nsetup: [{use: blaise:hide}]\n"), &mockmodel.Model{}
	server := httptest.NewServer(mock)
	defer server.Close()
	realagents.Adopt(t, p, server.URL)
	p.Write("a.txt", "readable")
	p.AsUser()
	s := p.Listen("--agent", "codex-acp").New(0)
	look := mockmodel.Use("exec_command", object{"cmd": `cat a.txt; ls ~/.local/state/blaise/runners; touch made; true`})
	s.Say(mock.Script("look", look, mockmodel.Reply{Text: "Seen."}), model.Finished)
	testkit.Contains(t, mock.Requests("look")[1].Body, "readable", "No such file or directory", "Read-only file system")
	testkit.Equal(t, strings.Contains(p.Run(0, "ls"), "made"), false)
}
