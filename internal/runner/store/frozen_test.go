package store_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/config"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/docker"
	"blaiseboard/internal/runner/plug/host"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/postgres"
	"blaiseboard/internal/runner/store/sqlite"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// The samples in testdata were left by each version of each store, with the scripted agent, when
// its runner was killed. From version 2 that agent has a name. Never regenerate them: add one for each new version.

func TestEveryVersionOfTheStoreStillOpens(t *testing.T) {
	t.Parallel()
	for version, agentName := range map[string]string{"v1": "default", "v2": "helper"} {
		t.Run("sqlite-"+version, func(t *testing.T) { checkSQLite(t, version, agentName) })
		t.Run("postgres-"+version, func(t *testing.T) { checkPostgres(t, version, agentName) })
	}
}

func checkSQLite(t *testing.T, version, agentName string) {
	dir := t.TempDir()
	sample, err := os.ReadFile("testdata/sqlite-" + version + ".db")
	testkit.Must(t, err)
	path := filepath.Join(dir, sqlite.FileName)
	testkit.Must(t, os.WriteFile(path, sample, 0o600))
	checkSample(t, agentName, func() (store.Store, error) { return sqlite.Open(t.Context(), dir) }, func() {
		db, err := sql.Open("sqlite", path)
		testkit.Must(t, err)
		defer db.Close()
		_, err = db.Exec("PRAGMA user_version = 99")
		testkit.Must(t, err)
	})
}

func checkPostgres(t *testing.T, version, agentName string) {
	url := rt.Database(t)
	sample, err := os.ReadFile("testdata/postgres-" + version + ".sql")
	testkit.Must(t, err)
	run := func(script string) {
		conn, err := pgx.Connect(t.Context(), url)
		testkit.Must(t, err)
		defer conn.Close(t.Context())
		_, err = conn.Exec(t.Context(), script)
		testkit.Must(t, err)
	}
	run(string(sample) + "UPDATE blaise_leases SET expires = now()") // Whatever the date, the killed runner's lease is over.
	checkSample(t, agentName, func() (store.Store, error) { return postgres.Open(t.Context(), postgres.Options{URL: url}) },
		func() { run("INSERT INTO blaise_migrations (version) VALUES (99)") })
}

// echo is an agent that says what it was given to remember.
type echo struct{ launch agent.Launch }

func (echo) Alive() bool           { return true }
func (echo) Close(context.Context) {}

func (e echo) Prompt(context.Context, []wire.Block) (agent.Outcome, error) {
	e.launch.Report.Say(e.launch.Memory.Conversation)
	return agent.Outcome{Stop: model.StopEndTurn}, nil
}

func checkSample(t *testing.T, agentName string, open func() (store.Store, error), makeNewer func()) {
	sample, err := open()
	testkit.Must(t, err)
	testkit.Must(t, sample.Ping(t.Context()))
	launch := func(_ context.Context, l agent.Launch) (agent.Agent, error) { return echo{l}, nil }
	served := rt.Serve(t, runner.Config{
		Store: sample, Build: config.Builder(docker.Client{}), Place: plug.Place{Machine: host.Machine{}, Dir: t.TempDir()},
		Agents: []agent.Kind{
			{Profile: agent.Profile{ID: "agent_default", Name: "default", Program: "echo"}, Launch: launch},
			{Profile: agent.Profile{ID: "agent_helper", Name: "helper", Program: "echo"}, Launch: launch},
		},
	})
	sessions := map[string]rt.Session{}
	for _, object := range served.Pages("/v1/sessions?include_archived=true") {
		sessions[object.Get("title").Str] = served.Session(object.Get("id").Str)
	}
	testkit.Equal(t, sessions["ended"].Stops(model.Terminated).Reason, "archived")
	testkit.Equal(t, sessions["waiting"].Pauses().State, model.Failed)
	paused := sessions["paused"]
	paused.Say("hello again", model.Finished)
	sum := paused.Summary() // The one that saw the stop may hold the session's object from before the turn.
	testkit.Equal(t, sum.Agent, agentName)
	testkit.Equal(t, []model.Cents{sum.Cost.Cents, sum.Cap.Cents}, []model.Cents{1, 50})
	testkit.Equal(t, paused.Texts(model.RunnerHook), []string{"started\n", "paused\n", "resumed\n"})
	testkit.Contains(t, paused.Last(model.AgentMessage), "chat_")

	served.Runner.Shutdown(t.Context())
	testkit.Must(t, sample.Close())
	makeNewer()
	if _, err = open(); err == nil {
		t.Fatal("a store of a later version was opened")
	}
	testkit.Contains(t, err.Error(), "version 99", "upgrade")
}
