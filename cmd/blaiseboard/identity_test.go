//go:build unix

package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/plug"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// twoApps returns one user's projects in staging/app and production/app.
func twoApps(t *testing.T) (staging, production *rt.Project) {
	t.Parallel()
	testkit.Binary(t, "blaiseboard/cmd/blaiseboard")
	user := rt.NewProject(t, "")
	in := func(dir string) *rt.Project {
		p := *user
		p.Dir = filepath.Join(user.Dir, dir, "app")
		testkit.Must(t, os.MkdirAll(p.Dir, 0o755))
		p.Write("blaise.yml", "setup: []")
		return &p
	}
	return in("staging"), in("production")
}

// draftOn saves the allow that R would, for a call that waits at a runner.
func draftOn(t *testing.T, p *rt.Project, runner *rt.Instance) rt.Session {
	reply, err := http.Get(runner.URL + "/healthz")
	testkit.Must(t, err)
	testkit.Must(t, reply.Body.Close())
	session := runner.New(0)
	row := &model.Row{Source: "app", SourceID: model.RunnerID(reply.Header.Get(wire.StoreHeader)), Summary: session.Say("run make", model.NeedsAction)}
	rule, err := rules.Draft(row, row.Waiting[0], model.Allow, time.Now())
	testkit.Must(t, err)
	testkit.Must(t, config.SaveDraft(filepath.Join(p.Home, ".config/blaiseboard/drafted-rules.yml"), rule, time.Now()))
	return session
}

// startWatch returns a wait for what the watcher prints.
func startWatch(t *testing.T, p *rt.Project, flags ...string) (says func(string)) {
	watcher, printed := p.Command(t.Context(), append([]string{"blaiseboard", "watch"}, flags...)...), plug.NewTail(1<<20)
	watcher.Stdout, watcher.Stderr = printed, printed
	testkit.Must(t, watcher.Start())
	t.Cleanup(func() {
		_ = watcher.Wait()
		if t.Failed() {
			t.Log(printed)
		}
	})
	return func(text string) {
		t.Helper()
		testkit.Eventually(t, "watch says "+text, func() bool { return strings.Contains(printed.String(), text) })
	}
}

// leftToAPerson checks that the same call is announced at a runner, and not answered.
func leftToAPerson(t *testing.T, runner *rt.Instance, says func(string)) {
	session := runner.New(0)
	session.Say("run make", model.NeedsAction)
	says(session.ID)
	testkit.Equal(t, session.Summary().State, model.NeedsAction)
}

func TestARuleFromStagingHoldsOnAnyPortAndNeverInProduction(t *testing.T) {
	staging, production := twoApps(t)
	other, runner := production.Listen(), staging.Listen()
	drafted := draftOn(t, staging, runner)
	says := startWatch(t, staging)
	drafted.Reaches(model.Finished)
	leftToAPerson(t, other, says)

	runner.Signal(syscall.SIGTERM)
	moved := staging.Listen().New(0)
	moved.Send(wire.Message("run make"))
	moved.Reaches(model.Finished)
}

func TestARunnerThatTakesAnothersURLDoesNotGetItsRules(t *testing.T) {
	staging, production := twoApps(t)
	// The user's boards find neither runner, so each must state what it is.
	elsewhere := "XDG_STATE_HOME=" + filepath.Join(staging.Home, "elsewhere")
	runner := staging.Start("env", elsewhere, "blaise-agent", "listen", "--addr", "127.0.0.1:0")
	drafted := draftOn(t, staging, runner)
	says := startWatch(t, staging, "--url", runner.URL)
	drafted.Reaches(model.Finished)

	runner.Signal(syscall.SIGTERM)
	other := production.Start("env", elsewhere, "blaise-agent", "listen", "--addr", strings.TrimPrefix(runner.URL, "http://"))
	leftToAPerson(t, other, says)
	meantForStaging := other.Request(http.MethodGet, "/v1/sessions", nil)
	meantForStaging.Header.Set(wire.StoreHeader, "store_staging")
	status, _, err := rt.Try(meantForStaging)
	testkit.Must(t, err)
	testkit.Equal(t, status, http.StatusMisdirectedRequest)
}

func TestASearchByURLKeepsToThatRunner(t *testing.T) {
	staging, production := twoApps(t)
	runners := map[string]*rt.Instance{"stagingword": staging.Listen(), "productionword": production.Listen()}
	for word, runner := range runners {
		runner.New(0).Say("shared "+word, model.Finished)
		staging.Run(0, "blaiseboard", "ls", "--url", runner.URL)
	}
	for word, runner := range runners {
		found := staging.Run(0, "blaiseboard", "search", "shared", "--sync", "0", "--url", runner.URL)
		for other := range runners {
			testkit.Equal(t, strings.Contains(found, other), other == word)
		}
	}
}
