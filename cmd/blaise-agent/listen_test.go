package main

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"blaiseboard/internal/protocol/wire"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/setup/discovery"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

const loggingHooks = `
  - use: blaise:shell
    with:
      start: echo start >>lifecycle.log
      resume: echo resume >>lifecycle.log
      pause: echo "pause $BLAISE_MAY_RESUME" >>lifecycle.log
      teardown: echo "teardown $BLAISE_END_REASON" >>lifecycle.log
`

const (
	loggingConfig = "version: 1\nsetup:" + loggingHooks
	// parentAgent is the scripted agent with a child that would outlive it.
	parentAgent = "sleep 600 >/dev/null & echo $! >child; exec blaise-agent scripted-agent"
)

func remembers(t *testing.T, s rt.Session, earlier string) {
	t.Helper()
	s.Say("What did I ask before?", model.Finished)
	testkit.Contains(t, s.Last(model.AgentMessage), earlier)
	testkit.Equal(t, s.Texts(model.RunnerNotice), nil) // It was the agent's own memory, and no transcript.
}

func TestKillLeavesNoAgentAndARestartRecovers(t *testing.T) {
	p := project(t, loggingConfig)
	first := p.Listen("--agent", parentAgent)
	waiting := first.New(0)
	call := waiting.Say("run make", model.NeedsAction).Waiting[0]
	testkit.Contains(t, p.Run(1, "blaise-agent", "listen", "--addr", "127.0.0.1:0"), "another runner is using the store")
	first.Signal(syscall.SIGKILL)
	testkit.Eventually(t, "the agent's child is gone", func() bool { return !rt.Alive(t, p.Read("child")) })

	s := p.Listen().Session(waiting.ID)
	sum := s.Pauses()
	testkit.Equal(t, []string{string(sum.State), sum.Reason}, []string{"failed", "the runner crashed or lost its lease during this turn"})
	s.Refused(http.MethodPost, s.Path+"/events", rt.Inputs(rt.Verdict(call.ID, model.Allow, "")), 400, "not a pending call")
	testkit.Equal(t, s.Events(model.AgentToolResult)[0].Call, call.ID)
	remembers(t, s, "run make")
	testkit.Equal(t, s.Summary().Scripted, true)
	testkit.Equal(t, p.Read("lifecycle.log"), "start\npause true\nresume\n")
}

func TestSIGTERMPausesEveryEnvironmentFirst(t *testing.T) {
	p := project(t, loggingConfig)
	first := p.Listen()
	done, waiting := first.New(0), first.New(0)
	done.Say("hello", model.Finished)
	waiting.Say("run make", model.NeedsAction)
	stream := waiting.Stream("")
	testkit.Equal(t, first.Signal(syscall.SIGTERM), 0)
	testkit.Equal(t, p.Read("lifecycle.log"), "start\nstart\npause true\npause true\n")
	stream.Until(model.RunnerEnvironment)

	second := p.Listen()
	testkit.Equal(t, second.Session(waiting.ID).Stops(model.Failed).Reason, "the runner shut down during this turn")
	remembers(t, second.Session(done.ID), "hello")
	testkit.Equal(t, second.Session(done.ID).Summary().Cost.Cents, 2)
}

func TestTheAgentIsGoneBeforeAPauseAndNeverSeesTheToken(t *testing.T) {
	p := project(t, `
version: 1
env: [API_KEY, "LEVEL=debug"]
setup:
  - use: blaise:shell
    with:
      start: env >hook.env; echo "key $API_KEY"
      pause: ps -o stat= -p "$(cat child)" | grep -v Z >survivors || true; echo checked >>survivors`)
	p.Env = append(p.Env, "API_KEY=sk-not-a-real-key", "COPY=Bearer "+rt.Token)
	in := p.Listen("--agent", "env >agent.env; "+parentAgent, "--log-level", "debug")
	s := in.New(0)
	s.Say("hello", model.Finished)
	testkit.Equal(t, rt.Alive(t, p.Read("child")), true)
	s.Post("/pause", nil)
	testkit.Equal(t, p.Read("survivors"), "checked\n")
	for _, name := range []string{"hook.env", "agent.env"} {
		testkit.Contains(t, p.Read(name), "API_KEY=sk-not-a-real-key", "LEVEL=debug", "BLAISE_SESSION_ID="+s.ID)
	}
	testkit.Equal(t, strings.Contains(p.Read("hook.env")+p.Read("agent.env")+in.Log.String(), rt.Token), false)
	testkit.Equal(t, s.Texts(model.RunnerHook)[0], "key [secret]\n")

	p.Write("blaise.yml", "version: 1\nenv: [COPY]")
	testkit.Contains(t, p.Run(1, "blaise-agent", "listen", "--addr", "127.0.0.1:0", "--state", "other"), "COPY holds the runner's token")
}

func TestAFailedHookShowsItsPlugAndStderr(t *testing.T) {
	p := project(t, loggingConfig+"  - {use: blaise:shell, with: {start: \"cat deps.lock\\necho unreached\"}}")
	s := p.Listen().New(0)
	testkit.Contains(t, s.Say("hello", model.Failed).Reason, "blaise:shell failed to start: exit status 1: cat: deps.lock")
	testkit.Equal(t, strings.Contains(s.Log(), "unreached"), false)
	p.Write("deps.lock", "")
	remembers(t, s, "hello")
	testkit.Equal(t, p.Read("lifecycle.log"), "start\nteardown failed\nstart\n")
}

func TestABoardFindsTheRunnerOnlyWhileItLives(t *testing.T) {
	p := rt.NewProject(t, "version: 1")
	p.Env = append(p.Env, "BLAISE_TOKEN=")
	t.Setenv("XDG_STATE_HOME", filepath.Join(p.Home, ".local", "state"))
	in := p.Listen()
	found, err := discovery.Find()
	testkit.Must(t, err)
	testkit.Equal(t, len(found), 1)
	testkit.Equal(t, []string{found[0].Name, found[0].URL}, []string{"shop", in.URL})
	in.Token = found[0].Token
	in.New(0).Send(wire.Message("run make"))
	testkit.Contains(t, in.Log.String(), "scripted agent")
	in.Signal(syscall.SIGKILL)

	testkit.Eventually(t, "it is no longer found", func() bool { found, _ := discovery.Find(); return len(found) == 0 })
	again := p.Listen()
	again.Token = in.Token
	testkit.Equal(t, len(again.Pages("/v1/sessions?")), 1)
	again.Signal(syscall.SIGTERM)
	testkit.Must(t, filepath.Walk(filepath.Join(p.Home, ".local", "state", "blaise"), func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestTLS(t *testing.T) {
	p := project(t, "version: 1")
	// The standard library's test server lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	testkit.Must(t, err)
	p.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	p.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	in := p.Listen("--tls-cert", "cert.pem", "--tls-key", "key.pem")
	testkit.Contains(t, in.URL, "https://")
	resp, err := lender.Client().Do(in.Request(http.MethodGet, "/healthz", nil))
	testkit.Must(t, err)
	defer resp.Body.Close()
	testkit.Equal(t, resp.StatusCode, http.StatusOK)
}
