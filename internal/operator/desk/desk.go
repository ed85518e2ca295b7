// Package desk does what must not wait for the screen: it answers calls by
// rule, announces what needs a person, and remembers what was seen, put aside
// or noted. Of the desks of one user, one acts on each source, and the rest stand by.
package desk

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/inbox"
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
	// MarksPath, if set, keeps marks between runs. Desks with the same file agree on which of them acts on each source.
	MarksPath string
	Sources   []Source
	// Part is "" for a desk that can do the whole job, and else names the part that it can do, such as "read-only".
	Part string
	// User is who writes this desk's notes.
	User string
	// OnDuty, OnNotice and OnProblem, if set, hear of what the desk does, from any goroutine.
	OnDuty    func(source string, acts bool)
	OnNotice  func(inbox.Item)
	OnProblem func(text string)
	// Alert, if set, tells the person at the terminal. Items that come together share one alert.
	Alert func(text string)
	// Command, if set, is run once for each item, which it gets as JSON on stdin.
	Command string
}

// batchEvery bounds how often the desk checks the rows, whatever the rate of events.
const batchEvery = 100 * time.Millisecond

// Desk is safe for concurrent use.
type Desk struct {
	options Options
	working sync.WaitGroup
	queued  chan struct{}
	authors decisions.Authors
	store   *store
	written *rules.Set
	// sources and duties go by a source's name. They are empty where nothing is kept.
	sources map[string]sourceIDs
	duties  map[string]*duty

	// Only Run touches these. failing holds the complaints that have been made, and whose cause has not passed.
	judge   judge
	failing map[string]bool
	// drafted holds the rules of each file of drafts, as it last parsed.
	drafted map[string][]rules.Rule

	mu          sync.Mutex
	rules       *rules.Set
	draftStamps []fileStamp
	standsBy    map[string]bool
	// tried holds the calls that a rule has sent an answer for: true unless that failed.
	tried map[string]bool
	// queue holds the items that wait for the notify command, and inQueue the ids of those that lately joined it.
	queue   []inbox.Item
	inQueue map[string]bool
	problem string
}

type sourceIDs struct{ address, identity string }

// New opens a desk.
func New(options Options) (*Desk, error) {
	d := &Desk{
		options: options, queued: make(chan struct{}, 1), written: rules.Compile(options.Rules...),
		sources: map[string]sourceIDs{}, duties: map[string]*duty{}, failing: map[string]bool{},
		standsBy: map[string]bool{}, tried: map[string]bool{}, inQueue: map[string]bool{}, drafted: map[string][]rules.Rule{},
	}
	d.rules = d.written
	d.store = &store{path: options.MarksPath, marks: newMarks(), complain: d.Complain}
	if options.MarksPath == "" {
		return d, nil
	}
	if err := d.store.open(); err != nil {
		return nil, err
	}
	now := time.Now()
	for _, source := range options.Sources {
		d.sources[source.Name] = sourceIDs{source.address(), source.identity()}
		d.duties[source.Name] = newDuty(filepath.Join(filepath.Dir(options.MarksPath), "duty"), source, options.Part)
		d.store.change(func(m *marks) { m.watch(source.identity(), now) })
	}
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
	d.working.Go(func() { d.runCommands(ctx) })
	rows := map[model.SessionKey]*model.Row{}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for sought := (time.Time{}); ctx.Err() == nil; {
		update := board.Update()
		keepInboxRows(rows, update)
		if time.Since(sought) > dutyEvery {
			sought = time.Now()
			d.updateDuties(update.Sources)
		}
		d.complainOnce(marksFailure, d.store.sync())
		d.followDrafts()
		began := time.Now()
		d.look(ctx, board, rows, update.FailedRuns)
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

// keepInboxRows keeps the rows that have items, or may come to have one.
func keepInboxRows(rows map[model.SessionKey]*model.Row, update model.Update) {
	for _, r := range update.Rows {
		if inbox.Concerns(r) {
			rows[r.Key()] = r
		} else {
			delete(rows, r.Key())
		}
	}
	for _, key := range update.Removed {
		delete(rows, key)
	}
}

// look lets the rules answer what they can, and announces what is new among the rest.
func (d *Desk) look(ctx context.Context, board Board, rows map[model.SessionKey]*model.Row, runs []model.FailedRun) {
	now := time.Now()
	items := inbox.Runs(nil, runs)
	for _, r := range rows {
		if r.Link.Current() && !r.Unread {
			items = inbox.Items(items, r, now, d.options.Silence)
		}
	}
	items = slices.DeleteFunc(items, func(item inbox.Item) bool { return !d.Acts(item.Row.Source) })
	inbox.Sort(items)
	d.renewMarks(items, now)
	d.announce(d.applyRules(ctx, board, items, now))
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
