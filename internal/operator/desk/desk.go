// Package desk does what must not wait for the screen: it answers calls by
// rule, announces what needs a person, and remembers what was seen or snoozed.
package desk

import (
	"context"
	"fmt"
	"runtime/debug"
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
	Rules []rules.Rule
	// SaveRule, if set, keeps a drafted rule for later runs.
	SaveRule func(rules.Rule) error
	// CheckLog, if set, says why the decision log cannot be written. No rule acts while it does.
	CheckLog func() error
	// LogPath, if set, is the decision log, from which the desk learns who gave each verdict.
	LogPath string
	Silence time.Duration
	// MarksPath, if set, keeps marks between runs.
	MarksPath string
	// Alert, if set, tells the person at the terminal. Items that come together share one alert.
	Alert func(text string)
	// Command, if set, is run once for each item, which it gets as JSON on stdin.
	Command string
}

const (
	// batchEvery bounds how often the desk looks, whatever the rate of events.
	batchEvery = 100 * time.Millisecond
	saveEvery  = 5 * time.Second
)

// Desk is safe for concurrent use.
type Desk struct {
	options Options
	working sync.WaitGroup
	queued  chan struct{}
	authors decisions.Authors

	// Only Run touches these. saved is the marks as they were last written.
	saved marks
	judge judge
	// logFailing is set from when the rules were turned off for want of a decision log until it works again.
	logFailing bool

	mu      sync.Mutex
	marks   marks
	unsaved bool
	rules   *rules.Set
	// tried holds the calls that a rule has sent an answer for: true unless that failed.
	tried   map[string]bool
	queue   []inbox.Item
	problem string
}

// New opens a desk.
func New(options Options) (*Desk, error) {
	m, err := loadMarks(options.MarksPath)
	return &Desk{
		options: options, queued: make(chan struct{}, 1), saved: m.clone(), marks: m, unsaved: true,
		rules: rules.Compile(options.Rules...), tried: map[string]bool{},
	}, err
}

// Run works until ctx ends.
func (d *Desk) Run(ctx context.Context, board Board) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	d.working.Go(func() { d.runCommands(ctx) })
	rows := map[model.SessionKey]*model.Row{}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for saved := time.Now(); ctx.Err() == nil; {
		update := board.Update()
		for _, r := range update.Rows {
			rows[r.Key()] = r
			if !inbox.Concerns(r) {
				delete(rows, r.Key())
			}
		}
		for _, key := range update.Removed {
			delete(rows, key)
		}
		d.look(ctx, board, rows)
		if d.options.LogPath != "" {
			_ = d.authors.Follow(d.options.LogPath) // With no log to read, verdicts only go without a name.
		}
		if time.Since(saved) > saveEvery {
			saved = time.Now()
			d.Complain("snoozes and marks cannot be saved", d.saveMarks())
		}
		select {
		case <-board.Changed():
		case <-tick.C:
		case <-ctx.Done():
		}
		select {
		case <-time.After(batchEvery):
		case <-ctx.Done():
		}
	}
	d.working.Wait()
	d.leaveQueue()
	return d.saveMarks()
}

// look lets the rules answer what they can, and announces what is new among the rest.
func (d *Desk) look(ctx context.Context, board Board, rows map[model.SessionKey]*model.Row) {
	now := time.Now()
	var items []inbox.Item
	for _, r := range rows {
		if r.Link.Current() && !r.Unread {
			items = inbox.Items(items, r, now, d.options.Silence)
		}
	}
	inbox.Sort(items)
	left := d.applyRules(ctx, board, items, now)
	if fresh := d.markAnnounced(left, now); len(fresh) > 0 && d.options.Alert != nil {
		d.options.Alert(alertText(fresh))
	}
}

// markAnnounced returns the items that were never announced, and queues them for the notify command.
func (d *Desk) markAnnounced(items []inbox.Item, now time.Time) (fresh []inbox.Item) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, item := range items {
		last, known := d.marks.Announced[item.ID]
		if now.Sub(last) > keepMarks/2 {
			d.marks.Announced[item.ID], d.unsaved = now, true
		}
		if !known {
			fresh = append(fresh, item)
		}
	}
	if d.options.Command != "" && len(fresh) > 0 {
		d.queue = append(d.queue, fresh...)
		select {
		case d.queued <- struct{}{}:
		default:
		}
	}
	return fresh
}

// Complain puts an error on the screen. It does nothing for a nil error.
func (d *Desk) Complain(what string, err error) {
	if err != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.problem = what + ": " + err.Error()
	}
}

// TakeProblem returns the last complaint, once.
func (d *Desk) TakeProblem() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	problem := d.problem
	d.problem = ""
	return problem
}
