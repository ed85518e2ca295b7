// Package desk does what must not wait for the screen: it answers calls by
// rule, announces what needs a person, and remembers what was seen, put aside
// or noted. Of the desks of one user, one runs the rules of each source, and the rest stand by.
package desk

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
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
	// LocalSources names the runners of this machine, whose sessions' files a rule can read.
	LocalSources []string
	// CheckLog, if set, says why the decision log cannot be written. No rule acts while it does.
	CheckLog func() error
	// LogPath, if set, is the decision log, from which the desk learns who gave each verdict.
	LogPath string
	Silence time.Duration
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
}

// batchEvery bounds how often the desk checks the rows, whatever the rate of events.
const batchEvery = 100 * time.Millisecond

// Desk is safe for concurrent use.
type Desk struct {
	options Options
	working sync.WaitGroup
	authors decisions.Authors
	store   *store
	written *rules.Set
	// sources and duties go by a source's name. They are empty where nothing is kept.
	sources map[string]sourceIDs
	duties  map[string]*duty
	// seeking guards the duties' locks, and aside, which is set while the desk takes none.
	seeking sync.Mutex
	aside   bool

	// Only Run touches these. failing holds the complaints that have been made, and whose cause has not passed.
	judge     judge
	announcer *announcer
	failing   map[string]bool
	// drafted holds the rules of each file of drafts, as it last parsed.
	drafted map[string][]rules.Rule

	mu          sync.Mutex
	rules       *rules.Set
	draftStamps []fileStamp
	standsBy    map[string]bool
	// added holds the sources that Run has yet to take up.
	added []Source
	// tried holds the calls that a rule has sent an answer for: true unless that failed.
	tried   map[string]bool
	problem string
}

// New opens a desk.
func New(options Options) (*Desk, error) {
	d := &Desk{
		options: options, written: rules.Compile(options.Rules...),
		sources: map[string]sourceIDs{}, duties: map[string]*duty{}, failing: map[string]bool{},
		standsBy: map[string]bool{}, tried: map[string]bool{}, drafted: map[string][]rules.Rule{},
	}
	d.rules = d.written
	d.store = &store{path: options.MarksPath, marks: newMarks(), complain: d.Complain}
	if options.MarksPath != "" {
		if err := d.store.open(); err != nil {
			return nil, err
		}
	}
	d.announcer, d.added = newAnnouncer(d), slices.Clone(options.Sources)
	d.takeUpAdded()
	d.complainOnce(marksFailure, d.store.sync())
	return d, nil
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
	for _, courier := range d.announcer.couriers {
		d.working.Go(func() { courier.Run(ctx) })
	}
	d.judge.around = func(item inbox.Item) rules.Surroundings { return d.surroundings(ctx, board, item) }
	rows := inboxRows{}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for sought := (time.Time{}); ctx.Err() == nil; {
		update := board.Update()
		rows.apply(update, time.Now())
		if d.takeUpAdded() || time.Since(sought) > dutyEvery {
			sought = time.Now()
			d.updateDuties(update.Sources)
		}
		d.complainOnce(marksFailure, d.store.sync())
		d.followDrafts()
		began := time.Now()
		d.look(ctx, board, rows, update)
		// A look goes through the whole inbox, so with thousands of items it must be rarer.
		pause := min(max(batchEvery, 10*time.Since(began)), time.Second)
		if d.options.LogPath != "" {
			_ = d.authors.Follow(d.options.LogPath) // With no log to read, verdicts only go without a name.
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
	d.working.Wait()
	if err := d.store.lastSync(); err != nil {
		return fmt.Errorf("%s: %w", marksFailure, err)
	}
	return nil
}

// look lets the rules answer what they can, and announces the rest.
func (d *Desk) look(ctx context.Context, board Board, rows inboxRows, update model.Update) {
	now := time.Now()
	items := inbox.Sources(inbox.Runs(nil, update.FailedRuns), update.Sources)
	items = rows.items(items, now, d.options.Silence)
	inbox.Sort(items)
	d.renewDismissals(items, now)
	left, ruled := d.applyRules(ctx, board, items, now)
	d.announcer.announce(left, ruled, now)
}

// complainOnce complains when something begins to fail, and not again until it has worked.
func (d *Desk) complainOnce(what string, err error) {
	if !d.failing[what] {
		d.Complain(what, err)
	}
	d.failing[what] = err != nil
}

// Complain puts an error on the screen. It does nothing for a nil error.
func (d *Desk) Complain(what string, err error) {
	if err == nil {
		return
	}
	problem := what + ": " + err.Error()
	if d.options.OnProblem != nil {
		d.options.OnProblem(problem)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.problem = problem
}

// TakeProblem returns the last complaint, once.
func (d *Desk) TakeProblem() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	problem := d.problem
	d.problem = ""
	return problem
}
