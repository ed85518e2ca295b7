package store_test

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/agent"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/postgres"
	"blaiseboard/internal/runner/store/sqlite"
	"blaiseboard/internal/testkit"
)

// checkHealth needs a store that can still be read once stopWrites has run.
func checkHealth(t *testing.T, sessions store.Store, stopWrites func() error) {
	t.Cleanup(func() { _ = sessions.Close() })
	served := rt.Serve(t, runner.Config{Store: sessions, Agents: []agent.Kind{{}}})
	served.Do(http.MethodGet, "/healthz", nil)
	testkit.Must(t, stopWrites())
	served.Do(http.MethodGet, "/v1/sessions", nil)
	served.Refused(http.MethodGet, "/healthz", nil, http.StatusServiceUnavailable, "")
}

func TestHealthFailsWhenSQLiteCannotWrite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sessions, err := sqlite.Open(t.Context(), dir)
	testkit.Must(t, err)
	db, err := sql.Open("sqlite", filepath.Join(dir, sqlite.FileName))
	testkit.Must(t, err)
	defer db.Close()
	checkHealth(t, sessions, func() error {
		_, err := db.Exec("CREATE TRIGGER no_room BEFORE UPDATE ON blaise_store BEGIN SELECT RAISE(ABORT, 'disk is full'); END")
		return err
	})
}

func TestHealthFailsWhenPostgresCannotWrite(t *testing.T) {
	t.Parallel()
	url := rt.Database(t)
	sessions, err := postgres.Open(t.Context(), postgres.Options{URL: url})
	testkit.Must(t, err)
	admin, err := pgx.Connect(t.Context(), url)
	testkit.Must(t, err)
	defer admin.Close(t.Context())
	checkHealth(t, sessions, func() error {
		_, err := admin.Exec(t.Context(), "ALTER TABLE blaise_store ADD CONSTRAINT no_room CHECK (false) NOT VALID")
		return err
	})
}
