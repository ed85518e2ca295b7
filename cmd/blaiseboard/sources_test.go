//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
)

// signIn leaves what "ant auth login" leaves, with a stand-in for ant that knows one profile.
func (s *script) signIn(profile string) {
	bin, configs := s.T.TempDir(), filepath.Join(s.Home, ".config", "anthropic", "configs")
	standIn := fmt.Sprintf("#!/bin/sh\n[ \"$* ${ANTHROPIC_PROFILE:-default}\" = 'auth print-credentials --access-token %s' ] && echo %s\n", profile, hostmock.Key)
	testkit.Must(s.T, os.WriteFile(filepath.Join(bin, "ant"), []byte(standIn), 0o700))
	testkit.Must(s.T, os.MkdirAll(configs, 0o700))
	testkit.Must(s.T, os.WriteFile(filepath.Join(configs, profile+".json"), []byte(`{"workspace_id":"wrkspc_7"}`), 0o600))
	for _, setting := range s.Env {
		if path, found := strings.CutPrefix(setting, "PATH="); found {
			s.Env = append(s.Env, "PATH="+bin+":"+path, "ANTHROPIC_API_KEY=")
		}
	}
}

func TestALoginNeedsNoFurtherSetUp(t *testing.T) {
	s := newScript(t)
	s.host.Add("sesn_01", "", "running")
	s.signIn("default")
	s.Env = append(s.Env, "ANTHROPIC_CUSTOM_HEADERS=X-Team: blue\r\n\nx-route:a:b")
	testkit.Contains(t, s.sh(0, "ls"), "sesn_01")
	header := s.host.Requests("")[0].Header
	testkit.Contains(t, header.Get("Anthropic-Beta"), "oauth-2025-04-20")
	testkit.Equal(t, header.Get("Anthropic-Workspace-Id")+header.Get("X-Team")+header.Get("X-Route"), "wrkspc_7bluea:b")
	s.Env = append(s.Env, "ANTHROPIC_CUSTOM_HEADERS=X-Team: blue\nsecret")
	testkit.Equal(t, s.sh(1, "ls"), "blaiseboard: ANTHROPIC_CUSTOM_HEADERS, line 2: it is not like \"Name: value\"\n")
}

func TestAnthropicProfileChoosesTheLogin(t *testing.T) {
	s := newScript(t)
	s.host.Add("sesn_01", "", "running")
	s.signIn("work")
	testkit.Contains(t, s.sh(1, "ls"), "no source", "ant auth login")
	s.Env = append(s.Env, "ANTHROPIC_PROFILE=work")
	testkit.Contains(t, s.sh(0, "ls"), "sesn_01")
	s.Env = append(s.Env, "ANTHROPIC_PROFILE=other")
	testkit.Contains(t, s.sh(1, "ls"), "ant auth print-credentials", "failed")
}

func TestTheIdentityIsTheOneThatTheSDKWouldTake(t *testing.T) {
	s := newScript(t)
	s.host.Add("sesn_01", "", "running")
	s.signIn("default")
	s.Env = append(s.Env, "ANTHROPIC_WORKSPACE_ID=wrkspc_other", "ANTHROPIC_CUSTOM_HEADERS=anthropic-beta: a-1, oauth-2025-04-20\nAnthropic-Beta: b-2")
	s.sh(0, "ls")
	header := s.host.Requests("")[0].Header
	testkit.Equal(t, header.Get("Anthropic-Workspace-Id"), "wrkspc_7")
	testkit.Equal(t, strings.Join(header.Values("Anthropic-Beta"), "|"), "managed-agents-2026-04-01,oauth-2025-04-20,a-1,b-2")

	s.Env = append(s.Env, "ANTHROPIC_FEDERATION_RULE_ID=r", "ANTHROPIC_ORGANIZATION_ID=o", "ANTHROPIC_IDENTITY_TOKEN=t")
	before := len(s.host.Requests(""))
	testkit.Contains(t, s.sh(1, "ls"), "workload identity", "ANTHROPIC_PROFILE")
	testkit.Equal(t, len(s.host.Requests("")), before)
	s.Env = append(s.Env, "ANTHROPIC_PROFILE=default")
	testkit.Contains(t, s.sh(0, "ls"), "sesn_01")
}

func TestWaitCanWaitThroughWorkers(t *testing.T) {
	s := newScript(t)
	session := s.host.Add("s", "", "running", "call c1 bash allow make", "idle requires_action c1")
	session.SelfHost()
	testkit.Contains(t, s.sh(3, "wait s"), "waits for a worker", "no worker is polling")
	cmd := s.Command(t.Context(), "blaiseboard", "wait", "--through-workers", "s")
	testkit.Must(t, cmd.Start())
	wiretest.Eventually(t, func() string { return wiretest.Unless(session.Streams() > 0, "it does not follow the session") })
	session.Emit("result c1 ok", "running", "idle end_turn")
	testkit.Must(t, cmd.Wait())
}

func TestLsPrintsWhatItHasLearntWhileItReadsOn(t *testing.T) {
	s := newScript(t)
	s.host.Add("asks", "", waits...)
	for i := range 80 {
		s.host.Add(fmt.Sprint("done", i), "", "idle end_turn").NeverAsks()
	}
	testkit.Contains(t, s.sh(0, "ls --rate 100 >rows & until grep -qs asks rows || ! kill -0 $!; do sleep 0.05; done; kill $! && cat rows"), "asks", "needs action")
}
