package live

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func withArchive(t *testing.T) (*archive.Archive, func(*Options)) {
	where := Archive{Path: filepath.Join(t.TempDir(), "archive.db"), MaxAge: 100 * 365 * 24 * time.Hour}
	kept := archive.New(archive.Config(where))
	t.Cleanup(kept.Close)
	return kept, func(o *Options) { o.Archive = where }
}

func awaitArchived(t *testing.T, kept *archive.Archive, id string, events int) {
	t.Helper()
	wiretest.Eventually(t, func() string {
		log, err := kept.Log(t.Context(), key(id))
		return wiretest.Unless(err == nil && log.Len() == events, fmt.Sprintf("the archive has %d events of %s: %v", log.Len(), id, err))
	})
}

func TestALaterRunReadsOnlyWhatChangedAndErasesWhatIsGone(t *testing.T) {
	t.Parallel()
	host, sessions, _ := crowded(t)
	kept, archived := withArchive(t)
	readAll := func() (rows []*model.Row, board *Board) {
		board = unstarted(t, host.URL, archived)
		rows, err := board.ReadAll(t.Context())
		testkit.Must(t, err)
		testkit.Must(t, board.Flush(t.Context()))
		return rows, board
	}
	readAll()
	sessions[1].Emit(waits...)
	host.Remove(sessions[2])
	before := count(host, "/events")
	rows, board := readAll()
	testkit.Equal(t, fmt.Sprint(len(rows), count(host, "/events")-before, board.Log(key("quiet5")).Len()), "12 2 2")
	stored, err := kept.Sessions(t.Context())
	testkit.Must(t, err)
	testkit.Equal(t, len(stored), 12)
	awaitArchived(t, kept, "quiet0", 5)

	host.Stop()
	offline := watch(t, host.URL, archived)
	offline.poll()
	if row := offline.rows["quiet0"]; len(offline.rows) != 12 || row.Link.Current() || len(row.Waiting) > 0 || offline.Log(key("quiet0")).Event(3).ID != "c1" {
		t.Errorf("with the source down there are %d rows, and %+v", len(offline.rows), row)
	}
}

func TestALiveBoardKeepsTheArchiveInStep(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s := host.Add("s", "", "running")
	kept, archived := withArchive(t)
	watch(t, host.URL, archived).live("s")
	s.Emit("says one", "says two")
	awaitArchived(t, kept, "s", 3)
	host.Remove(s)
	awaitArchived(t, kept, "s", 0)
}

func TestTheTemporaryStoreShrinksAndLosesNothing(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s := host.Add("s", "", "running", "says the first words")
	kept, archived := withArchive(t)
	board := watch(t, host.URL, archived, patient, func(o *Options) { o.pace.keptBodies = 1 })
	board.live("s")
	filler := strings.Repeat("x", 1<<20)
	for i := range 36 {
		raw := fmt.Appendf(nil, `{"id":"big%d","type":"span.large","processed_at":"2026-11-02T09:00:00Z","filler":%q}`, i, filler)
		s.Store(raw)
		s.Send(framed(raw))
	}
	// The newest file stays. Its size varies, as a read of the history may store again what the stream brings meanwhile.
	wiretest.Eventually(t, func() string {
		end, held := board.store.End(), board.store.Held()
		return wiretest.Unless(end-held >= 32<<20, fmt.Sprintf("the store still holds %d of %d bytes", held, end))
	})
	awaitArchived(t, kept, "s", 38)
	testkit.Equal(t, board.Log(key("s")).Event(1).Text(), "the first words")

	// With the archive cleared, what was let go is read from the source again.
	testkit.Must(t, kept.Clear())
	board.Log(key("s")).Event(3)
	awaitArchived(t, kept, "s", 38)
	testkit.Equal(t, board.Log(key("s")).Event(3).ID, "big1")
	testkit.Equal(t, board.Log(key("s")).Event(20).ID, "big18")
}

func TestAnArchiveThatCannotBeWrittenDoesNotStopTheBoard(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s := host.Add("s", "", "running")
	obstacle := filepath.Join(t.TempDir(), "state")
	testkit.Must(t, os.WriteFile(obstacle, nil, 0o600))
	where := Archive{Path: filepath.Join(obstacle, "archive.db")}
	board := watch(t, host.URL, func(o *Options) { o.Archive = where })
	board.live("s")
	s.Emit(waits...)
	board.until("s", func(r *model.Row) bool {
		return len(r.Waiting) == 1 && strings.Contains(board.latest.Problem, "cannot be used")
	})
	testkit.Must(t, os.Remove(obstacle))
	board.until("s", func(*model.Row) bool { return board.latest.Problem == "" })
	kept := archive.New(archive.Config(where))
	defer kept.Close()
	awaitArchived(t, kept, "s", 4)
}

func TestASessionThatCannotBeReadAgainIsNotGivenItsOldState(t *testing.T) {
	host := hostmock.Start(t)
	s := host.Add("s", "", "running", "idle end_turn")
	_, archived := withArchive(t)
	first := unstarted(t, host.URL, archived)
	_, err := first.ReadAll(t.Context())
	testkit.Must(t, err)
	testkit.Must(t, first.Flush(t.Context()))

	s.Emit(waits...)
	host.Intercept(refusing(http.StatusForbidden, isHistory))
	rows, err := unstarted(t, host.URL, archived).ReadAll(t.Context())
	wantError(t, err, "no permission")
	testkit.Equal(t, fmt.Sprintf("%s %q", rows[0].State, rows[0].StopReason), `unknown ""`)
}

func TestAnotherKeyDoesNotTakeTheSessionsItCannotSeeForDeleted(t *testing.T) {
	host := hostmock.Start(t)
	s := host.Add("s", "", "running", "idle end_turn")
	kept, archived := withArchive(t)
	readWith := func(key string) {
		board := unstarted(t, host.URL, archived, func(o *Options) { o.Sources[0].Key = key })
		_, err := board.ReadAll(t.Context())
		testkit.Must(t, err)
		testkit.Must(t, board.Flush(t.Context()))
	}
	readWith(hostmock.Key)
	host.Remove(s) // That is how it looks to a key of another workspace.
	host.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		r.Header.Set("Authorization", "Bearer "+hostmock.Key)
		return false
	})
	readWith("dummy-key-of-another-workspace")
	awaitArchived(t, kept, "s", 2)
	readWith(hostmock.Key)
	awaitArchived(t, kept, "s", 0)
}
