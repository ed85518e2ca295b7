package local

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/logformat/claudecode"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/claudehome"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// scripted is an agent with one session, whose state the test sets.
type scripted struct {
	log  *claudehome.Session
	news chan struct{}

	mu      sync.Mutex
	live    []agent.Session
	failure error
	refusal error
	taken   []string
}

func (*scripted) Name() string { return "claude" }

func (a *scripted) Logs(since time.Time) ([]agent.LogFile, error) {
	if info, _ := os.Stat(a.log.Log); info != nil && !info.ModTime().Before(since) {
		return []agent.LogFile{{Session: a.log.ID, Path: a.log.Log, Written: info.ModTime()}}, nil
	}
	return nil, nil
}

func (a *scripted) Live(context.Context) ([]agent.Session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.live), a.failure
}

func (a *scripted) Watch(ctx context.Context, changed func()) {
	for {
		select {
		case <-a.news:
			changed()
		case <-ctx.Done():
			return
		}
	}
}

func (a *scripted) change(apply func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	apply()
	select {
	case a.news <- struct{}{}:
	default:
	}
}

func (a *scripted) take(what string) (err error) {
	a.change(func() {
		if err = a.refusal; err == nil {
			a.taken = append(a.taken, what)
		}
	})
	return err
}

func (a *scripted) Answer(_ context.Context, _, wait string, answer agent.Answer) error {
	return a.take(strings.TrimSpace(fmt.Sprint(answer.Verdict, " ", wait, " ", answer.Reason, answer.Option)))
}
func (a *scripted) Send(_ context.Context, _, text string) error { return a.take("send " + text) }
func (a *scripted) Pause(context.Context, string) error          { return a.take("pause") }

// rig is a real board over that agent.
type rig struct {
	*scripted
	t      *testing.T
	source *Source
	board  *feed.Board
	// skipped moves the source's clock on.
	skipped atomic.Int64
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, scripted: &scripted{log: claudehome.New(t, t.TempDir(), 1), news: make(chan struct{}, 1)}}
	r.source = New(Installed{Agent: r.scripted, Format: claudecode.Transcript})
	r.source.now = func() time.Time { return time.Now().Add(time.Duration(r.skipped.Load())) }
	var err error
	r.board, err = feed.New(feed.Options{Sources: []feed.Source{{Name: Name, ID: model.LocalID, Conn: r.source, Abilities: model.LocalAbilities()}}})
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, r.board.Close()) })
	return r
}

func (r *rig) is(status agent.Status, waits ...agent.Wait) {
	r.change(func() {
		r.live = []agent.Session{{ID: r.log.ID, Log: r.log.Log, Status: status, Why: "a cause", Waits: waits, NoPause: "it takes no pause"}}
		if status == gone {
			r.live = nil
		}
	})
}

func waitFor(id, command string) agent.Wait {
	return agent.Wait{ID: id, Tool: "bash", Input: json.RawMessage(fmt.Sprintf(`{"command":%q}`, command)), Opened: time.Now()}
}

// until waits for a current row that is described as wanted. Each look lets the log's time to settle pass.
func (r *rig) until(want string, describe func(*model.Row) string) (row *model.Row) {
	r.t.Helper()
	wiretest.Eventually(r.t, func() string {
		r.skipped.Add(int64(settleTime))
		view := r.board.View()
		defer view.Detach()
		got := "no row"
		for _, row = range view.Update().Rows {
			got = describe(row)
			if !row.Link.Current() {
				got = string(row.Link.State)
			}
		}
		return wiretest.Unless(got == want, fmt.Sprintf("got %q, want %q", got, want))
	})
	return row
}

func (r *rig) shows(want string) *model.Row {
	r.t.Helper()
	return r.until(want, func(row *model.Row) string { return string(row.State) + ": " + row.Reason })
}

func (r *rig) ends(wait string, fate model.Fate, verdict model.Verdict) {
	r.t.Helper()
	r.until(fmt.Sprint(fate, " ", verdict), func(row *model.Row) string {
		outcome, _ := row.Outcome(wait)
		return fmt.Sprint(outcome.Fate, " ", outcome.Verdict)
	})
}

func (r *rig) do(cmd model.Command) error {
	cmd.Session = model.SessionKey{Source: Name, ID: r.log.ID}
	_, err := r.board.Do(r.t.Context(), cmd)
	return err
}
