package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

const (
	plotHeight  = 4
	topSpenders = 30
)

// moneyScreen shows what the fleet spends, and what the board spends of each request budget.
type moneyScreen struct {
	*console
	top      []*model.Row
	near     int
	sortedAt time.Time
	pane     pane
}

func (s *moneyScreen) refresh() {
	if time.Since(s.sortedAt) < time.Second/2 {
		return
	}
	s.sortedAt, s.near = time.Now(), 0
	s.top = slices.DeleteFunc(slices.Collect(maps.Values(s.fleet.rows)), func(r *model.Row) bool { return r.Cost.Cents == 0 })
	rank := func(r *model.Row) int { return map[bool]int{true: 0, false: 1}[nearCap(r)] }
	for _, r := range s.top {
		s.near += 1 - rank(r)
	}
	slices.SortFunc(s.top, func(a, b *model.Row) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(b.Cost.Cents, a.Cost.Cents), strings.Compare(a.ID, b.ID))
	})
	s.top = s.top[:min(len(s.top), topSpenders)]
}

func (s *moneyScreen) press(p press) {
	if action := s.action(p, keys.Session); !s.pane.scroll(action) && (action == keys.Back || action == keys.Money) {
		s.close(s)
	}
}

func (s *moneyScreen) view(width, height int) []string {
	t, tally := &s.theme, &s.fleet.tally
	total := fmt.Sprintf("%s over %s", tally.cost, humanize.Count(len(s.fleet.rows)-tally.costUnknown, "session"))
	if tally.costUnknown > 0 {
		total += fmt.Sprintf(", which leaves out %d whose cost is not known", tally.costUnknown)
	}
	lines := append([]string{s.heading(width, t.bold, "Money")}, paragraph(width, t.dim, "Total     ", plainText, total, 0)...)
	if s.player == nil {
		lines = append(lines, s.rateLines(width)...)
	}
	for _, h := range s.health {
		used := fmt.Sprintf("%s: %d in the last minute, with no limit", h.Name, h.Used)
		if h.Rate > 0 {
			used = fmt.Sprintf("%s: %d of %d in the last minute", h.Name, h.Used, h.Rate)
		}
		lines = append(lines, paragraph(width, t.dim, "Requests  ", plainText, used, 0)...)
	}
	lines = append(lines, s.heading(width, t.dim, fmt.Sprintf("%d past 80%% of the cap, then the costliest", s.near)))
	for _, r := range s.top {
		p, bar := t.dim, "no cap"
		if nearCap(r) {
			p = t.attention
		}
		if share, known := capShare(r); known {
			bar = fmt.Sprintf("%s %3.0f%%", meter(share, 2*meterWidth*width/120), 100*share)
		}
		lines = append(lines, newLine(width).gap(1).column(plainText, titleOf(r), min(48, width*2/5)).columnRight(p, costWords(r), costWidth).add(p, bar).String())
	}
	return s.pane.show(lines, height)
}

func (s *moneyScreen) rateLines(width int) []string {
	t, now, spend := &s.theme, s.now(), &s.fleet.spend
	perHour, known := spend.perHour(now)
	if !known {
		return paragraph(width, t.dim, "Per hour  ", t.dim, "known once the board has watched for 30 s", 0)
	}
	span := spend.span(now)
	lines := paragraph(width, t.dim, "Per hour  ", plainText, fmt.Sprintf("%s, going by the last %s", perHour, humanize.Age(span)), 0)
	rise, columns := spend.since(now.Add(-span)), min(60, width-24)
	levels := make([]int, columns)
	for i := range levels {
		after := spend.since(now.Add(-span*time.Duration(columns-1-i)/time.Duration(columns) + spendStep))
		levels[i] = 1 + int(float64(rise-after)/float64(max(rise, 1))*(8*plotHeight-1))
	}
	labels := map[int]string{plotHeight - 1: s.fleet.tally.cost.String(), 0: (s.fleet.tally.cost - rise).String()}
	for row := plotHeight - 1; row >= 0; row-- {
		var bars strings.Builder
		for _, level := range levels {
			bars.WriteRune([]rune(" ▁▂▃▄▅▆▇█")[max(0, min(8, level-8*row))])
		}
		lines = append(lines, newLine(width).gap(11).add(t.busy, bars.String()).gap(1).add(t.dim, labels[row]).String())
	}
	return append(lines, newLine(11+columns).gap(11).add(t.dim, humanize.Age(span)+" ago").right(t.dim, "now").String())
}

func (s *moneyScreen) hints() []hint {
	return append(s.hintsFor(keys.Back), s.pane.hints(s.console)...)
}
