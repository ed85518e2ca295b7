package live

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"blaiseboard/feed/internal/archiver"
	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestMain(m *testing.M) { testkit.Main(m) }

var quick = pace{
	list: 20 * time.Millisecond, retry: 2 * time.Millisecond, retryLimit: 50 * time.Millisecond, tick: 5 * time.Millisecond,
	deletedStays: time.Hour,
	// This clock stands still. Otherwise a machine that holds a test up would look like one that slept, which ends every stream.
	wall: func() time.Time { return wiretest.Epoch },
}

// rig is a started board, and the rows that its updates have given.
type rig struct {
	*View
	tb     testing.TB
	close  func() error
	rows   map[string]*model.Row
	latest model.Update
}

func sourceAt(url string) Source { return Source{Name: "test", URL: url, Key: hostmock.Key} }

// newBoard runs the archiver too, where a tweak has given the board an archive.
func newBoard(tb testing.TB, url string, tweaks ...func(*Options)) *Board {
	options := Options{Sources: []Source{sourceAt(url)}, pace: quick}
	for _, tweak := range tweaks {
		tweak(&options)
	}
	var memory Memory
	if options.Archive.Path != "" {
		memory = archiver.New(options.Archive, nil)
	}
	board, err := New(options, memory)
	testkit.Must(tb, err)
	if keeper, is := memory.(*archiver.Archiver); is {
		view := board.View()
		board.Attend(func(ctx context.Context, beat time.Duration) { keeper.Run(ctx, view, beat) })
	}
	return board
}

func keptIn(where archive.Config) func(*Options) {
	return func(o *Options) { o.Archive = where }
}

func rowsKept(tb testing.TB) func(*Options) {
	return keptIn(archive.Config{Path: filepath.Join(tb.TempDir(), "archive.db"), RowsOnly: true})
}

func watch(tb testing.TB, url string, tweaks ...func(*Options)) *rig {
	board := newBoard(tb, url, tweaks...)
	r := &rig{View: board.View(), tb: tb, rows: map[string]*model.Row{}, close: sync.OnceValue(board.Close)}
	board.Start()
	tb.Cleanup(func() { testkit.Must(tb, r.close()) })
	return r
}

func (r *rig) poll() {
	r.latest = r.Update()
	for _, row := range r.latest.Rows {
		r.rows[row.ID] = row
	}
	for _, key := range r.latest.Removed {
		delete(r.rows, key.ID)
	}
}

func (r *rig) until(id string, holds func(*model.Row) bool) *model.Row {
	r.tb.Helper()
	wiretest.Eventually(r.tb, func() string {
		r.poll()
		return wiretest.Unless(r.rows[id] != nil && holds(r.rows[id]), fmt.Sprintf("%s is %.600v", id, fmt.Sprintf("%+v", r.rows[id])))
	})
	return r.rows[id]
}

// is waits for a row to be in a state, with nothing known to be missing.
func (r *rig) is(id string, state model.State) *model.Row {
	r.tb.Helper()
	return r.until(id, func(row *model.Row) bool { return row.State == state && row.Link.Current() })
}

func (r *rig) live(id string) *model.Row {
	r.tb.Helper()
	return r.until(id, func(row *model.Row) bool { return row.Link.State == model.Live })
}

// untilStreamless waits until the board has seen a session's stream end.
func (r *rig) untilStreamless(id string) {
	r.tb.Helper()
	s := r.session(key(id))
	testkit.Eventually(r.tb, id+" has no stream", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.closeStream == nil
	})
}

func (r *rig) problem(want string) {
	r.tb.Helper()
	wiretest.Eventually(r.tb, func() string {
		r.poll()
		got := r.latest.Sources[0].Problem
		return wiretest.Unless(strings.Contains(got, want) && (want != "" || got == ""), "the source's problem is "+got)
	})
}

func key(id string) model.SessionKey { return model.SessionKey{Source: "test", ID: id} }

func (r *rig) do(action model.Action, id, call string) error {
	_, err := r.Do(context.Background(), model.Command{Action: action, Session: key(id), Call: call})
	return err
}

var waits = []string{"running", "call c1 bash ask make", "idle requires_action c1"}

func isStream(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/stream") }
func isHistory(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/events")
}

func refusing(status int, which func(*http.Request) bool) hostmock.Interceptor {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if which(r) {
			hostmock.Refuse(w, status, "on purpose")
		}
		return which(r)
	}
}

func count(h *hostmock.Host, suffix string) (n int) {
	for _, r := range h.Requests(http.MethodGet) {
		if strings.HasSuffix(r.Path, suffix) {
			n++
		}
	}
	return n
}

func framed(raw []byte) []byte { return fmt.Appendf(nil, "event: message\ndata: %s\n\n", raw) }

func wantError(tb testing.TB, err error, want string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		tb.Fatalf("got the error %v, want one with %q", err, want)
	}
}
