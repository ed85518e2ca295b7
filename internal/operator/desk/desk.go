// Package desk does what must not wait for the screen: it answers calls by
// rule, announces what needs a person, and remembers what was seen, put aside
// or noted. Of the desks of one user, one runs the rules of each source, and the rest stand by.
package desk

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/operator/notices"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/model"
)

// Board is the desk's own view of the live board.
type Board interface {
	Changed() <-chan struct{}
	Update() model.Update
	Do(context.Context, model.Command) (model.Receipt, error)
}

// Options says how a desk behaves.
type Options struct {
	// Rules holds those of the config file.
	Rules []rules.Rule
	// DraftsPath, if set, is the file of drafted rules, which LoadRules reads whenever it has changed.
	DraftsPath string
	LoadRules  func(path string) ([]rules.Rule, error)
	// SaveRule, if set, keeps a drafted rule for later runs.
	SaveRule func(rules.Rule) error
	// CheckLog, if set, says why the decision log cannot be written. No rule acts while it does.
	CheckLog func() error
	// LogPath, if set, is the decision log, from which the desk learns who gave each verdict.
	LogPath string
	Silence time.Duration
	Turns   inbox.TurnScope
	// MarksPath, if set, keeps marks between runs. Desks with the same file agree on which of them acts on each source.
	MarksPath string
	Sources   []Source
	// Part is "" for a desk that can do the whole job, and else names the part that it can do, such as "read-only".
	Part string
	// User is who writes this desk's notes.
	User string
	// OnDuty and OnProblem, if set, hear of what the desk does, from any goroutine. They must not wait.
	OnDuty    func(source string, acts bool)
	OnProblem func(text string)
	// Alert, OnNotice and Command are the channels: see [notices.Terminal], [notices.Journal] and [notices.Command].
	// Each may be left out, and may take as long as it likes.
	Alert    func(text string) error
	OnNotice func(notices.Words) error
	Command  string
	Masking  redact.Policy
	// TellTurns also gives the end of a turn to OnNotice and Command. Alert always gets it.
	TellTurns bool
}

// batchEvery bounds how often the desk checks the rows, whatever the rate of events.
const batchEvery = 100 * time.Millisecond

// Desk runs its parts on one board, and shows the screens what each of them offers. It is safe for concurrent use.
type Desk struct {
	*Marks
	*Duties
	*Rulebook
	*Problems
	decisions.Authors

	sources   *roster
	answerer  *answerer
	announcer *announcer
	logPath   string
	silence   time.Duration
	// turns is used only by Run.
	turns *inbox.Turns
}

// New opens a desk.
func New(options Options) (*Desk, error) {
	d := &Desk{Problems: &Problems{tell: options.OnProblem}, sources: &roster{}, logPath: options.LogPath, silence: options.Silence}
	var kept store
	if options.MarksPath != "" {
		kept = &fileStore{path: options.MarksPath, complain: d.Complain}
	}
	shared, err := openReplica(kept)
	if err != nil {
		return nil, err
	}
	d.Marks = &Marks{shared: shared, sources: d.sources, user: options.User}
	d.turns = inbox.NewTurns(options.Turns, d.Unseen)
	d.Duties = newDuties(kept, options, d.Problems)
	d.Rulebook = newRulebook(options, shared, d.sources, d.Problems)
	d.answerer = &answerer{
		book: d.Rulebook, duties: d.Duties, shared: shared, sources: d.sources, problems: d.Problems,
		checkLog: options.CheckLog, tried: map[string]bool{},
	}
	d.announcer = newAnnouncer(options, d.Marks, d.Duties, d.Problems)
	for _, source := range options.Sources {
		d.AddSource(source)
	}
	d.complainOnce(marksFailure, shared.sync())
	return d, nil
}

// AddSource gives the desk one more source, or replaces the one of that name. Call it before the board shows that source's rows.
func (d *Desk) AddSource(source Source) {
	now := time.Now()
	d.Marks.shared.change(func(m *marks) {
		m.migrate(source)
		for _, courier := range d.announcer.couriers {
			m.watch(source, courier.Name, now)
		}
	})
	d.sources.add(source)
	d.Identify(source.Name, source.ID)
	d.addDuty(source)
	d.reload()
}

const marksFailure = "snoozes, dismissals and notes cannot be saved"

// Run works until ctx ends.
func (d *Desk) Run(ctx context.Context, board Board) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
		err = errors.Join(err, d.leaveDuties())
	}()
	var telling sync.WaitGroup
	for _, courier := range d.announcer.couriers {
		telling.Go(func() { courier.Run(ctx) })
	}
	rows := inboxRows{}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for sought := (time.Time{}); ctx.Err() == nil; {
		update := board.Update()
		rows.apply(update, time.Now())
		d.turns.Apply(update)
		if time.Since(sought) > dutyEvery {
			sought = time.Now()
			d.seekDuties(update.Sources)
		}
		d.complainOnce(marksFailure, d.Marks.shared.sync())
		d.followDrafts()
		began := time.Now()
		d.look(ctx, board, rows, update)
		// A look goes through the whole inbox, so with thousands of items it must be rarer.
		pause := min(max(batchEvery, 10*time.Since(began)), time.Second)
		if d.logPath != "" {
			_ = d.Follow(d.logPath) // With no log to read, verdicts only go without a name.
		}
		select {
		case <-board.Changed():
		case <-tick.C:
		case <-ctx.Done():
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	telling.Wait()
	d.answerer.sending.Wait()
	if err := d.Marks.shared.lastSync(); err != nil {
		return fmt.Errorf("%s: %w", marksFailure, err)
	}
	return nil
}

// look lets the rules answer what they can, and announces the rest.
func (d *Desk) look(ctx context.Context, board Board, rows inboxRows, update model.Update) {
	now := time.Now()
	items := inbox.Sources(inbox.Runs(nil, update.FailedRuns), update.Sources)
	items = rows.items(items, now, d.silence)
	items = d.turns.Items(items, now)
	inbox.Sort(items)
	d.renewDismissals(items, now)
	left, ruled := d.answerer.apply(ctx, board, items, now)
	d.announcer.announce(left, ruled, now)
}
