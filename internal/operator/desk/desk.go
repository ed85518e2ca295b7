// Package desk does what must not wait for the screen: it answers calls by
// rule, announces what needs a person, and remembers what was seen or snoozed.
package desk

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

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
	Silence  time.Duration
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
	// saved is the marks as they were last written. Only Run touches it.
	saved marks

	mu      sync.Mutex
	marks   marks
	unsaved bool
	// ruled holds the calls that a rule has tried: true until the try has failed.
	ruled   map[string]bool
	queue   []inbox.Item
	problem string
}

// New opens a desk.
func New(options Options) (*Desk, error) {
	m, err := loadMarks(options.MarksPath)
	return &Desk{options: options, queued: make(chan struct{}, 1), saved: m.clone(), marks: m, unsaved: true, ruled: map[string]bool{}}, err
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

func (d *Desk) look(ctx context.Context, board Board, rows map[model.SessionKey]*model.Row) {
	now := time.Now()
	var items []inbox.Item
	for _, r := range rows {
		if r.Link.Current() && !r.Unread {
			items = inbox.Items(items, r, now, d.options.Silence)
		}
	}
	inbox.Sort(items)
	if fresh := d.take(ctx, board, items, now); len(fresh) > 0 && d.options.Alert != nil {
		d.options.Alert(alertText(fresh))
	}
}

// take puts the items to the rules, and returns those that are left and were never announced.
func (d *Desk) take(ctx context.Context, board Board, items []inbox.Item, now time.Time) (fresh []inbox.Item) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, item := range items {
		if item.Kind == inbox.Call && d.answerByRule(ctx, board, item, now) {
			continue
		}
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

// answerByRule reports whether a rule has the call in hand. A rule tries once:
// if that fails, the call goes to a person. The lock is held.
func (d *Desk) answerByRule(ctx context.Context, board Board, item inbox.Item, now time.Time) bool {
	if inHand, tried := d.ruled[item.ID]; tried {
		return inHand
	}
	rule, decided := rules.Decide(d.options.Rules, item.Row, item.Call, now)
	if !decided {
		return false
	}
	cmd := model.Command{Action: model.Action(rule.Verdict), Session: item.Row.Key(), Call: item.Call.ID, Rule: rule.Name}
	if rule.Verdict == model.Deny {
		cmd.Text = rule.Reason
	}
	d.ruled[item.ID] = true
	d.working.Go(func() {
		if _, err := board.Do(ctx, cmd); err != nil && !errors.Is(err, model.ErrAnsweredElsewhere) {
			d.Complain(fmt.Sprintf("the rule %q could not answer, so the call is yours", rule.Name), err)
			d.mu.Lock()
			defer d.mu.Unlock()
			d.ruled[item.ID] = false
			return
		}
		// The next update no longer offers the call, but the one in hand may.
		time.AfterFunc(time.Minute, func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			delete(d.ruled, item.ID)
		})
	})
	return true
}

// AddRule saves a rule and puts it to work.
func (d *Desk) AddRule(rule rules.Rule) error {
	if err := rule.Check(); err != nil {
		return err
	}
	if d.options.SaveRule != nil {
		if err := d.options.SaveRule(rule); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.options.Rules = append(slices.Clone(d.options.Rules), rule)
	return nil
}

// Complain puts an error on the screen. A nil error is no news.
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
