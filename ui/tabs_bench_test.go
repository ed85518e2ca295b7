package ui

import (
	"runtime"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// finishWork runs a command that is only work, and whatever work follows from it.
func (a *app) finishWork(cmd tea.Cmd) {
	for cmd != nil {
		_, cmd = a.Update(cmd())
	}
}

// BenchmarkTabs opens a session of a million events, and then draws each tab as events come.
func BenchmarkTabs(b *testing.B) {
	var store eventlog.Store
	defer store.Close()
	source, n := tracked{Track: eventlog.NewTrack(&store, "s", false)}, 0
	add := func() {
		source.Append(wire.DecodeOrStandIn(wiretest.Realistic(nil, n, wiretest.Epoch.Add(time.Duration(n)*time.Second/10))))
		n++
	}
	for n < 1_000_000 {
		add()
	}
	row := func() *model.Row { return &model.Row{Summary: source.Summary()} }
	open := func(b *testing.B) (*app, tea.Cmd) {
		a := benchApp(b, source, row())
		_, work := a.Update(tea.KeyMsg{Type: tea.KeyEnter})
		if view := a.View(); !strings.Contains(view, "ended its turn") {
			b.Fatalf("the first frame lacks the conversation:\n%s", view)
		}
		return a, work
	}
	b.Run("first-frame", func(b *testing.B) {
		for b.Loop() {
			open(b)
		}
	})
	var a *app
	b.Run("digest", func(b *testing.B) {
		before := heapMB()
		for b.Loop() {
			var work tea.Cmd
			a, work = open(b)
			a.finishWork(work)
		}
		b.ReportMetric(heapMB()-before, "MB")
	})
	for i, name := range []string{"Conversation", "Events", "Calls", "Files", "Threads", "Usage"} {
		b.Run(name, func(b *testing.B) {
			if a == nil {
				b.Skip("it needs the digest")
			}
			a.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{'1' + rune(i)}})
			if view := a.View(); strings.Contains(view, "only its end") {
				b.Fatalf("the log is not digested:\n%s", view)
			}
			for b.Loop() {
				add()
				a.frame(b, row(), name+"]")
			}
		})
	}
}

func heapMB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}
