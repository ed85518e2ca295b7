package ui

import (
	"time"

	"blaiseboard/model"
)

const (
	spendStep = 10 * time.Second
	// spendSteps make an hour.
	spendSteps = 360
	// A rate over less than spendWarmUp would be noise.
	spendWarmUp = 30 * time.Second
	// warnShare is how much of its cap a session spends before it is flagged.
	warnShare = 0.8
)

// spend tracks what the fleet has spent while the board watched.
type spend struct {
	began time.Time
	steps [spendSteps]struct {
		number int64
		cents  model.Cents
	}
}

// note counts a row's rise in cost. What a session cost before the board knew of it is no rise.
func (s *spend) note(old, r *model.Row, now time.Time) {
	if s.began.IsZero() {
		s.began = now
	}
	var before model.Cents
	switch {
	case old != nil && old.Cost.Known && !old.Unread && old.Link.State != model.Stale:
		before = old.Cost.Cents
	case old != nil && old.Cost.Known && r.Created.After(s.began):
		before = old.Cost.Cents
	case !r.Created.After(s.began):
		return
	}
	if number := now.Unix() / int64(spendStep.Seconds()); r.Cost.Cents > before && number >= 0 {
		step := &s.steps[number%spendSteps]
		if step.number != number {
			step.number, step.cents = number, 0
		}
		step.cents += r.Cost.Cents - before
	}
}

// since is what was spent from a time on, within the last hour.
func (s *spend) since(from time.Time) (total model.Cents) {
	for _, step := range s.steps {
		if step.number >= from.Unix()/int64(spendStep.Seconds()) {
			total += step.cents
		}
	}
	return total
}

// span is how much of the last hour the board has watched.
func (s *spend) span(now time.Time) time.Duration {
	if s.began.IsZero() {
		return 0
	}
	return min(now.Sub(s.began), spendSteps*spendStep)
}

func (s *spend) perHour(now time.Time) (model.Cents, bool) {
	// Whole steps keep the figure from changing every second.
	span := s.span(now).Truncate(spendStep)
	if span < spendWarmUp {
		return 0, false
	}
	return model.Cents(float64(s.since(now.Add(-s.span(now)))) / span.Hours()), true
}

// capShare is how much of its cap a session has spent.
func capShare(r *model.Row) (float64, bool) {
	if !r.Cap.Set || !r.Cost.Known {
		return 0, false
	}
	return float64(r.Cost.Cents) / float64(max(r.Cap.Cents, 1)), true
}

func nearCap(r *model.Row) bool {
	share, known := capShare(r)
	return known && share >= warnShare && r.State != model.Terminated
}
