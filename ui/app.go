package ui

import (
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
)

// screen is one page or dialog. Screens stack, and only the top one gets keys.
type screen interface {
	press(p press)
	// view returns at most height lines of at most width columns.
	view(width, height int) []string
	hints() []hint
}

// What a screen may be besides.
type (
	// refresher is told when rows have changed.
	refresher interface{ refresh() }
	// focuser shows one session.
	focuser interface{ focus() model.SessionKey }
	// clicker takes a click on a line of its view.
	clicker interface{ click(y int) }
	// modal takes every key, even those that work everywhere else.
	modal interface{ modal() }
)

// press is one key, or with an empty key, pasted text or a burst of characters.
type press struct {
	key string
	msg tea.KeyMsg
	// wheel is the movement that the mouse asked for, in place of a key.
	wheel keys.Action
}

// later runs in the update loop, which is the only place where state changes.
type later func()

const (
	minWidth, minHeight = 40, 10
	// updateEvery is the most often that rows are fetched, so that a burst costs one frame.
	updateEvery = 20 * time.Millisecond
)

// app is the Bubble Tea model. It only routes.
type app struct {
	*console
	// bodyTop is the screen line on which the top screen's view starts.
	bodyTop int
}

func (a *app) Init() tea.Cmd {
	a.listen(time.Time{})
	a.everySecond()
	if a.player != nil {
		a.player.play()
	}
	return a.flush()
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case tea.KeyMsg:
		a.created = model.SessionKey{}
		a.key(msg)
	case tea.MouseMsg:
		a.created = model.SessionKey{}
		a.mouse(msg)
	case later:
		msg()
	}
	a.syncFocus()
	return a, a.flush()
}

func (a *app) listen(last time.Time) {
	a.async(func() func() {
		select {
		case <-a.source.Changed():
		case <-a.ctx.Done():
			return func() {}
		}
		time.Sleep(updateEvery - min(time.Since(last), updateEvery))
		fetched := time.Now()
		if a.player != nil {
			// A replay is read in the loop, where it is also moved, so that updates cannot cross.
			return func() { a.apply(a.source.Update()); a.listen(fetched) }
		}
		update := a.source.Update()
		return func() { a.apply(update); a.listen(fetched) }
	})
}

func (a *app) everySecond() {
	a.after(time.Until(time.Now().Truncate(time.Second).Add(time.Second)), func() {
		a.tick()
		a.everySecond()
	})
}

func (a *app) key(msg tea.KeyMsg) {
	_, isModal := a.top().(modal)
	switch {
	case msg.Type == tea.KeyCtrlC:
		a.queue(tea.Quit)
	case msg.Type == tea.KeySpace && !msg.Alt:
		a.route(press{key: "space", msg: msg})
	case msg.Type != tea.KeyRunes || len(msg.Runes) == 1 && !msg.Paste:
		a.route(press{key: msg.String(), msg: msg})
	case isModal || msg.Paste || msg.Alt:
		a.route(press{msg: msg})
	default:
		a.burst(msg.Runes)
	}
}

// burst takes characters that were read together. They may move, or start a
// filter and be its text. They never do anything else.
func (a *app) burst(runes []rune) {
	for i, r := range runes {
		switch a.keys.Lookup(string(r), keys.Everywhere, keys.Session) {
		case keys.Up, keys.Down:
			a.route(press{key: string(r)})
			continue
		case keys.Find:
			a.route(press{key: string(r)})
			if _, typing := a.top().(*askDialog); typing {
				a.route(press{msg: tea.KeyMsg{Type: tea.KeyRunes, Runes: runes[i+1:]}})
			}
		default:
		}
		return
	}
}

func (a *app) route(p press) {
	if a.notice.failure {
		a.notice = notice{}
	}
	if _, isModal := a.top().(modal); isModal {
		a.top().press(p)
	} else if (a.player == nil || !a.player.press(p)) && !a.pressAnywhere(p) {
		a.top().press(p)
	}
}

func (a *app) mouse(msg tea.MouseMsg) {
	switch target, clickable := a.top().(clicker); {
	case msg.Button == tea.MouseButtonWheelUp:
		a.route(press{wheel: keys.Up})
	case msg.Button == tea.MouseButtonWheelDown:
		a.route(press{wheel: keys.Down})
	case msg.Button != tea.MouseButtonLeft || msg.Action == tea.MouseActionRelease:
	case a.player != nil && msg.Y == a.height-2:
		a.player.click(msg.X)
	case clickable && msg.Action == tea.MouseActionPress:
		target.click(msg.Y - a.bodyTop)
	}
}

func (a *app) View() string {
	if a.width == 0 {
		return ""
	}
	if a.width < minWidth || a.height < minHeight {
		return strings.Join(prose(a.width, plainText, "Too small.\nIt needs 40x10."), "\n")
	}
	header, footer := a.header(), a.footer(nil)
	a.bodyTop = len(header)
	room := a.height - len(header) - len(footer)
	body := fill(a.top().view(a.width, room), room)
	// What the keys do can depend on what the view has just shown.
	return strings.Join(append(append(header, body...), a.footer(a.top().hints())...), "\n")
}
