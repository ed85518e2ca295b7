// Package money shows what the fleet spends, and what the board spends of each request budget.
package money

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
	"blaiseboard/ui/internal/fleet"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

const (
	plotHeight  = 4
	labelWidth  = 10
	topSpenders = 30
	sortEvery   = 500 * time.Millisecond
)

// eighths fills a cell from the bottom.
var eighths = []rune(" ▁▂▃▄▅▆▇█")

type money struct {
	env screen.Env
	// spenders holds those near their cap, and then the costliest.
	spenders []*model.Row
	nearCap  int
	sortedAt time.Time
	pane     text.Pane
}

// Open shows the fleet's spend.
func Open(env screen.Env, _ screen.Go) screen.Action { return screen.Push{Screen: &money{env: env}} }

func (s *money) Refresh() screen.Action {
	if s.env.Wall().Sub(s.sortedAt) < sortEvery {
		return nil
	}
	var near, others []*model.Row
	for r := range s.env.Fleet().All() {
		switch {
		case r.Cost.Cents == 0 && !r.Cost.UnderACent:
		case fleet.NearCap(r):
			near = append(near, r)
		default:
			others = append(others, r)
		}
	}
	slices.SortFunc(near, costliestFirst)
	slices.SortFunc(others, costliestFirst)
	all := slices.Concat(near, others)
	s.spenders, s.nearCap, s.sortedAt = all[:min(len(all), topSpenders)], len(near), s.env.Wall()
	return nil
}

func costliestFirst(a, b *model.Row) int {
	return cmp.Or(cmp.Compare(b.Cost.Cents, a.Cost.Cents), strings.Compare(a.ID, b.ID))
}

func (s *money) Press(key screen.Key) screen.Action {
	action := s.env.Action(key, keys.Session)
	if action == keys.Back || action == keys.Money {
		return screen.Close{Screen: s}
	}
	s.pane.Scroll(action)
	return nil
}

func fact(width int, label string, words text.Span) []*text.Line {
	return text.Paragraph(width, text.Dim.Span(fmt.Sprintf("%-*s", labelWidth, label)), words, 0)
}

func (s *money) View(width, height int) []*text.Line {
	tally := s.env.Fleet().Tally()
	total := fmt.Sprintf("%s over %s", tally.Spent(), humanize.Count(s.env.Fleet().Len()-tally.CostUnknown, "session"))
	if tally.CostUnknown > 0 {
		total += fmt.Sprintf(", which leaves out %d whose cost is not known", tally.CostUnknown)
	}
	lines := append([]*text.Line{text.Heading(width, text.Bold, "Money")}, fact(width, "Total", text.Plain.Span(total))...)
	if !s.env.Limits().Recorded {
		lines = append(lines, s.rateLines(width)...)
	}
	for _, h := range s.env.Health() {
		used := fmt.Sprintf("%s: %d in the last minute, with no limit", h.Name, h.Used)
		if h.Rate > 0 {
			used = fmt.Sprintf("%s: %d of %d in the last minute", h.Name, h.Used, h.Rate)
		}
		lines = append(lines, fact(width, "Requests", text.Plain.Span(used))...)
	}
	heading := "The costliest sessions"
	if s.nearCap > 0 {
		heading = fmt.Sprintf("%d past 80%% of the cap, then the costliest", s.nearCap)
	}
	lines = append(lines, text.Heading(width, text.Dim, heading))
	for _, r := range s.spenders {
		cost, bar := render.Cost(r), "cap unknown"
		if r.Cap.Known {
			bar = "no cap"
		}
		if share, known := fleet.CapShare(r); known {
			bar = fmt.Sprintf("%s %3.0f%%", text.Meter(share, 2*render.MeterWidth*width/120), 100*share)
		}
		lines = append(lines, text.NewLine(width).Gap(1).Column(text.Plain, fleet.Title(r), min(48, width*2/5)).
			ColumnRight(cost.Style, cost.Text, render.CostWidth).Add(cost.Style, bar))
	}
	return s.pane.Show(lines, height)
}

func (s *money) rateLines(width int) []*text.Line {
	now, spend := s.env.Now(), s.env.Fleet().Spend()
	perHour, known := spend.PerHour(now)
	if !known {
		return fact(width, "Per hour", text.Dim.Span("known once the board has watched for 30 s"))
	}
	rate := fmt.Sprintf("%s, going by the last %s", perHour, humanize.Age(spend.Watched(now)))
	return append(fact(width, "Per hour", text.Plain.Span(rate)), s.plot(width)...)
}

// plot draws the total as it rose while the board watched.
func (s *money) plot(width int) []*text.Line {
	now, spend, total := s.env.Now(), s.env.Fleet().Spend(), s.env.Fleet().Tally().Cost
	watched := spend.Watched(now)
	rise, columns := spend.Since(now.Add(-watched)), min(60, width-24)
	levels := make([]int, columns) // In eighths of a line.
	for i := range levels {
		ago := watched * time.Duration(columns-1-i) / time.Duration(columns)
		spentLater := spend.Since(now.Add(fleet.SpendStep - ago))
		levels[i] = 1 + int(float64(rise-spentLater)/float64(max(rise, 1))*(8*plotHeight-1))
	}
	labels := [plotHeight]string{0: (total - rise).String(), plotHeight - 1: total.String()}
	const indent = labelWidth + 1
	var lines []*text.Line
	for row := plotHeight - 1; row >= 0; row-- {
		var bars strings.Builder
		for _, level := range levels {
			bars.WriteRune(eighths[max(0, min(8, level-8*row))])
		}
		lines = append(lines, text.NewLine(width).Gap(indent).Add(text.Busy, bars.String()).Gap(1).Add(text.Dim, labels[row]))
	}
	axis := text.NewLine(indent+columns).Gap(indent).Add(text.Dim, humanize.Age(watched)+" ago").Right(text.Dim, "now")
	return append(lines, axis)
}

func (s *money) Hints() []screen.Hint {
	return append(s.env.Hints(keys.Back), s.env.ScrollHints(&s.pane)...)
}
