package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

// console is what every screen shares: the source, the rows, and the stack of screens.
type console struct {
	ctx     context.Context
	options Options
	keys    keys.Map
	theme   theme
	source  Source
	// live is nil in a replay, and player and training are nil outside their own modes.
	live     Live
	player   *player
	training *training
	sending  sync.WaitGroup
	paging   atomic.Bool

	fleet   *fleet
	health  []model.Health
	problem string
	// inboxCount is worked out once a second, and when a row's state changes.
	inboxCount int
	title      string

	width, height int
	stack         []screen
	focused       model.SessionKey
	// created is a new session that the board's cursor goes to, unless a key comes first.
	created  model.SessionKey
	notice   notice
	commands []tea.Cmd
}

// notice is the line that says how the last action went.
type notice struct {
	text    string
	failure bool
	until   time.Time
}

const noticeLife = 5 * time.Second

func newConsole(source Source, options Options) *console {
	c := &console{
		ctx: context.Background(), source: source, options: options,
		keys: options.Keys, theme: newTheme(options.Theme), fleet: newFleet(),
	}
	if c.keys == nil {
		c.keys = keys.Default()
	}
	c.options.Silence = cmp.Or(options.Silence, inbox.DefaultSilence)
	c.complain(c.fleet.setFilter(options.Filter))
	return c
}

// now is the board's clock, which in a replay is the recording's. It is zero for logs without times.
func (c *console) now() time.Time {
	if c.player != nil {
		return c.player.now()
	}
	return time.Now()
}

func (c *console) top() screen { return c.stack[len(c.stack)-1] }

func (c *console) push(s screen) {
	c.stack = append(c.stack, s)
	c.refreshScreens()
}

// close takes a screen off the stack, wherever it is by now.
func (c *console) close(s screen) {
	if i := slices.Index(c.stack, s); i > 0 {
		c.stack = slices.Delete(c.stack, i, i+1)
		c.refreshScreens()
	}
}

// under returns the screen that a dialog is drawn over.
func (c *console) under(s screen) screen { return c.stack[max(0, slices.Index(c.stack, s)-1)] }

func (c *console) refreshScreens() {
	for _, s := range c.stack {
		if r, ok := s.(refresher); ok {
			r.refresh()
		}
	}
}

func (c *console) syncFocus() {
	var key model.SessionKey
	for _, s := range c.stack {
		if f, ok := s.(focuser); ok {
			key = f.focus()
		}
	}
	if key != c.focused && c.live != nil {
		c.live.Focus(key)
	}
	c.focused = key
}

func (c *console) apply(update model.Update) {
	c.health, c.problem = update.Sources, update.Problem
	if c.fleet.apply(update, c.now()) {
		c.countInbox()
	}
	c.refreshScreens()
	if c.training != nil {
		c.training.checkShift()
	}
}

func (c *console) tick() {
	if !c.notice.failure && time.Now().After(c.notice.until) {
		c.notice = notice{}
	}
	if c.options.Desk != nil {
		if problem := c.options.Desk.TakeProblem(); problem != "" {
			c.notice = notice{text: problem, failure: true}
		}
	}
	if c.training != nil {
		c.training.tick()
	}
	c.countInbox()
	c.refreshScreens()
}

// items lists what needs a person, in no order.
func (c *console) items() []inbox.Item {
	var items []inbox.Item
	now := c.now()
	for _, r := range c.fleet.concerning {
		items = inbox.Items(items, r, now, c.options.Silence)
	}
	return items
}

// unlessBehind gives an all-clear only where every session is known.
func (c *console) unlessBehind(allClear string) string {
	if behind := c.fleet.tally.behind; behind > 0 {
		return "Nothing to show yet, with " + humanize.Count(behind, "session") + " not up to date"
	}
	if slices.ContainsFunc(c.health, func(h model.Health) bool { return !h.Listed }) {
		return "Nothing to show yet, as a source has not listed its sessions"
	}
	return allClear
}

func (c *console) snoozed(item inbox.Item) bool {
	return c.options.Desk != nil && c.options.Desk.SnoozedUntil(item.ID).After(time.Now())
}

func (c *console) countInbox() {
	c.inboxCount = len(slices.DeleteFunc(c.items(), c.snoozed))
	title := "blaiseboard"
	if c.inboxCount > 0 {
		title = fmt.Sprintf("(%d) blaiseboard", c.inboxCount)
	}
	if c.options.Title && title != c.title {
		c.title = title
		c.queue(tea.SetWindowTitle(title))
	}
}

// say shows a line for a few seconds.
func (c *console) say(text string) { c.notice = notice{text: text, until: time.Now().Add(noticeLife)} }

// complain shows an error until the next key.
func (c *console) complain(err error) {
	if err != nil {
		c.notice = notice{text: err.Error(), failure: true}
	}
}

func (c *console) queue(cmd tea.Cmd) { c.commands = append(c.commands, cmd) }

func (c *console) flush() tea.Cmd {
	cmd := tea.Batch(c.commands...)
	c.commands = nil
	return cmd
}

// async does work off the loop, then runs what the work returns on it.
func (c *console) async(work func() func()) { c.queue(func() tea.Msg { return later(work()) }) }

func (c *console) after(d time.Duration, f func()) {
	c.queue(tea.Tick(d, func(time.Time) tea.Msg { return later(f) }))
}

// do sends a command. A quit does not cancel it.
func (c *console) do(cmd model.Command, done func(model.Receipt, error)) {
	c.sending.Add(1)
	c.async(func() func() {
		defer c.sending.Done()
		receipt, err := c.live.Do(context.WithoutCancel(c.ctx), cmd)
		return func() { done(receipt, err) }
	})
}

// action returns what a press does in these scopes, or everywhere.
func (c *console) action(p press, scopes ...keys.Scope) keys.Action {
	return cmp.Or(p.wheel, c.keys.Lookup(p.key, append(scopes, keys.Everywhere)...))
}

// pressAnywhere handles help and quit, and reports whether it did.
func (c *console) pressAnywhere(p press) bool {
	help, helping := c.top().(*helpScreen)
	switch action := c.action(p); {
	case action == keys.Quit:
		c.queue(tea.Quit)
	case action == keys.Help && helping:
		c.close(help)
	case action == keys.Help:
		c.push(&helpScreen{console: c})
	default:
		return false
	}
	return true
}
