package ui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/bubbles/table"
	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/root"
	"blaiseboard/ui/internal/screen"
)

const benchWidth, benchHeight = 200, 50

// tracked is a source with one log.
type tracked struct {
	source
	*eventlog.Track
}

func (s tracked) Log(model.SessionKey) model.Log { return s.Bookmark().Log() }

// noLogs is a source of rows alone.
type noLogs struct{ source }

func (noLogs) Log(model.SessionKey) model.Log { return nil }

func benchApp(b *testing.B, source source, rows ...*model.Row) *app {
	a := newApp(b.Context(), source, root.Config{Mode: onTheBoard, Sources: screen.Sources{Logs: source}}, Options{})
	a.Update(tea.WindowSizeMsg{Width: benchWidth, Height: benchHeight})
	a.apply(rows...)
	return a
}

func (a *app) apply(rows ...*model.Row) {
	a.Update(onLoop(func() screen.Action { return a.root.Apply(model.Update{Rows: rows}) }))
}

// frame is the whole of what one change costs.
func (a *app) frame(b *testing.B, changed *model.Row, want string) {
	a.apply(changed)
	if view := a.View(); !strings.Contains(view, want) {
		b.Fatalf("the frame lacks %q:\n%s", want, view)
	}
}

func benchRows(n int) []*model.Row {
	stories := [][]string{
		{"running", "call c bash ask go test ./...", "usage 12 50", "idle requires_action c"},
		{"running", "call c read allow main.go", "usage 130"}, {"running", "usage 44 50", "idle end_turn"},
	}
	rows := make([]*model.Row, n)
	for i := range rows {
		rows[i] = wiretest.Row(fmt.Sprintf("sesn_%05d", i), stories[i%len(stories)]...)
	}
	return rows
}

// BenchmarkBoardFrame changes a row that is on screen, and draws.
func BenchmarkBoardFrame(b *testing.B) {
	for _, n := range []int{100, 10_000} {
		rows := benchRows(n)
		b.Run(fmt.Sprint("ours/", n), func(b *testing.B) {
			a := benchApp(b, noLogs{}, rows...)
			for i := 0; b.Loop(); i++ {
				changed := *rows[3]
				changed.Reason = fmt.Sprint("change ", i)
				a.frame(b, &changed, changed.Reason)
			}
		})
		b.Run(fmt.Sprint("table/", n), func(b *testing.B) {
			var columns []table.Column
			for _, width := range []int{16, 48, 80, 22, 3, 12} {
				columns = append(columns, table.Column{Title: "T", Width: width})
			}
			cells := make([]table.Row, n)
			for i, r := range rows {
				cells[i] = table.Row{render.Badge(r.State), r.Title, r.Reason, r.Agent, "5m", render.Cost(r).Text}
			}
			peer := table.New(table.WithColumns(columns), table.WithWidth(benchWidth), table.WithHeight(benchHeight))
			for i := 0; b.Loop(); i++ {
				cells[3][2] = fmt.Sprint("change ", i)
				peer.SetRows(cells)
				if !strings.Contains(peer.View(), cells[3][2]) {
					b.Fatal("the peer's frame lacks the change")
				}
			}
		})
	}
}

// BenchmarkLogFrame adds an event to the log on screen, and draws.
func BenchmarkLogFrame(b *testing.B) {
	event := func(i int) model.Event { return wire.DecodeOrStandIn(wiretest.Realistic(nil, i, time.Now())) }
	for _, n := range []int{100, 1_000_000} {
		b.Run(fmt.Sprint("ours/", n), func(b *testing.B) {
			var store eventlog.Store
			defer store.Close()
			source := tracked{Track: eventlog.NewTrack(&store, "s", false)}
			for i := range n {
				source.Append(event(i))
			}
			row := func() *model.Row { return &model.Row{Summary: source.Summary()} }
			a := benchApp(b, source, row())
			a.Update(tea.KeyMsg{Type: tea.KeyEnter})
			a.Update(tea.KeyMsg{Type: tea.KeyTab})
			for i := n; b.Loop(); i++ {
				source.Append(event(i))
				a.frame(b, row(), fmt.Sprint(i+1, " events"))
			}
		})
		b.Run(fmt.Sprint("viewport/", n), func(b *testing.B) {
			var text strings.Builder
			add := func(i int) {
				if e := event(i); !e.Type.IsBookkeeping() {
					fmt.Fprintf(&text, "%d %s %.150q\n", i, e.Type, e.Text())
				}
			}
			for i := range n {
				add(i)
			}
			peer := viewport.New(benchWidth, benchHeight)
			for i := n; b.Loop(); i++ {
				add(i)
				peer.SetContent(text.String())
				peer.GotoBottom()
				if peer.View() == "" {
					b.Fatal("the peer drew nothing")
				}
			}
		})
	}
}
