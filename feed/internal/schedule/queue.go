package schedule

import (
	"container/heap"
	"time"
)

const (
	// MaxInFlight bounds the background requests that await a reply.
	MaxInFlight = 16
	// Every fairTurnEvery-th request goes to the lower classes in turn, so that none starves.
	fairTurnEvery = 12
	// firstListYields is how long the first walk of the list lets the running sessions go first.
	firstListYields = 18 * time.Second
	// Each paced class gets the ample share of the rate while less than
	// busyShare of it is in use, and the scant share otherwise.
	ampleShare, scantShare, busyShare = 0.05, 0.01, 0.4
	// Sessions that work or wait get a wider share, while less than its limit is in use. With no rate, they get so many reads a beat.
	wideShare, wideLimit, wideReads = 0.25, 0.7, 10
)

// Config describes a source's budget.
type Config struct {
	// Rate is the most requests in a minute, or 0 for no limit.
	Rate int
	// Beat is the shortest interval of anything that repeats. It is a second, except in tests.
	Beat time.Duration
}

// Queue shares a source's request budget by urgency. A rate limiter from a
// library serves in order of arrival, which would put the operator last.
type Queue[Work any] struct {
	config   Config
	started  time.Time
	budget   budget
	lines    [classCount]line[Work]
	inFlight int
	// closedUntil holds back every request, and slowUntil all but the operator's.
	closedUntil, slowUntil time.Time
	// pacedUntil holds back each paced class.
	pacedUntil [classCount]time.Time
	shared     int
	lastFair   Class
}

// NewQueue returns an empty queue with a full budget.
func NewQueue[Work any](config Config, now time.Time) *Queue[Work] {
	return &Queue[Work]{config: config, started: now, budget: newBudget(config.Rate, now)}
}

// Put queues a ticket, or moves it if it waits already. Within a class the
// ticket of the lowest rank goes first.
func (q *Queue[Work]) Put(ticket *Ticket[Work], class Class, rank int64) {
	q.Remove(ticket)
	ticket.class, ticket.rank = class, rank
	heap.Push(&q.lines[class], ticket)
}

// Remove takes a ticket back, and reports whether it was still waiting.
func (q *Queue[Work]) Remove(ticket *Ticket[Work]) bool {
	if ticket.class == None {
		return false
	}
	heap.Remove(&q.lines[ticket.class], ticket.place)
	ticket.class = None
	return true
}

// Raise moves a ticket that waits to a more urgent class. It leaves any other as it is.
func (q *Queue[Work]) Raise(ticket *Ticket[Work], class Class) {
	if ticket.class != None && class < ticket.class {
		q.Put(ticket, class, ticket.rank)
	}
}

// Next returns a ticket whose request may go now. Call [Queue.Done] once it has its reply.
// If there is none, retryAt says when to ask again, and is zero where only a Put or a Done can help.
func (q *Queue[Work]) Next(now time.Time) (ticket *Ticket[Work], retryAt time.Time) {
	q.budget.refill(now)
	class, retryAt := q.mostUrgent(now)
	if class == None {
		return nil, retryAt
	}
	if class != Operator && q.inFlight >= MaxInFlight {
		return nil, time.Time{}
	}
	if wait := q.wait(class, now); wait > 0 {
		return nil, now.Add(wait)
	}
	if class > List {
		class = q.shareFairly(class, now)
	}
	return q.grant(class, now), time.Time{}
}

// mostUrgent returns the first class that has a ticket ready. With none, it says when a paced one will.
func (q *Queue[Work]) mostUrgent(now time.Time) (class Class, pacedUntil time.Time) {
	for class = Operator; class < classCount; class++ {
		switch {
		case q.ready(class, now):
			return class, time.Time{}
		case class == List && q.ready(FirstList, now) && now.Sub(q.started) >= firstListYields:
			return FirstList, time.Time{}
		case len(q.lines[class]) > 0 && (pacedUntil.IsZero() || q.pacedUntil[class].Before(pacedUntil)):
			pacedUntil = q.pacedUntil[class]
		}
	}
	return None, pacedUntil
}

func (q *Queue[Work]) ready(class Class, now time.Time) bool {
	return len(q.lines[class]) > 0 && !now.Before(q.pacedUntil[class])
}

// shareFairly mostly returns the most urgent class. Now and then it returns the next, in rotation, of those kept waiting.
func (q *Queue[Work]) shareFairly(mostUrgent Class, now time.Time) Class {
	q.shared++
	if q.shared%fairTurnEvery != 0 {
		return mostUrgent
	}
	for range classCount {
		q.lastFair = (q.lastFair + 1) % classCount
		if q.lastFair > mostUrgent && q.ready(q.lastFair, now) {
			return q.lastFair
		}
	}
	return mostUrgent
}

func (q *Queue[Work]) wait(class Class, now time.Time) time.Duration {
	wait := max(q.budget.wait(class), q.closedUntil.Sub(now))
	if class != Operator {
		wait = max(wait, q.slowUntil.Sub(now))
	}
	return wait
}

func (q *Queue[Work]) grant(class Class, now time.Time) *Ticket[Work] {
	ticket := q.lines[class][0]
	q.Remove(ticket)
	q.budget.spend(now)
	q.inFlight++
	if class.paced() {
		q.pacedUntil[class] = now.Add(q.recheckGap(class, now))
	}
	return ticket
}

func (q *Queue[Work]) recheckGap(class Class, now time.Time) time.Duration {
	rate := float64(q.config.Rate)
	switch {
	case rate == 0 && class == RecheckBusy:
		return q.config.Beat / wideReads
	case rate == 0:
		return q.config.Beat
	case class == RecheckBusy && float64(q.Used(now)) < wideLimit*rate:
		return q.config.gap(wideShare)
	case float64(q.Used(now)) < busyShare*rate:
		return q.config.gap(ampleShare)
	}
	return q.config.gap(scantShare)
}

// gap is the time between requests that take this share of the rate.
func (c Config) gap(share float64) time.Duration {
	return time.Duration(60 * float64(c.Beat) / (share * float64(c.Rate)))
}

// Done says that a granted request has its reply, or will not be made.
func (q *Queue[Work]) Done() { q.inFlight-- }

// CloseUntil holds back every request, as a retry-after asks.
func (q *Queue[Work]) CloseUntil(at time.Time) {
	if at.After(q.closedUntil) {
		q.closedUntil = at
	}
}

// ClosedUntil is the end of the longest retry-after so far.
func (q *Queue[Work]) ClosedUntil() time.Time { return q.closedUntil }

// SlowUntil holds back all but the operator, to leave the last of an organisation's limit to its other traffic.
func (q *Queue[Work]) SlowUntil(at time.Time) { q.slowUntil = at }

// Used counts the requests of the last minute.
func (q *Queue[Work]) Used(now time.Time) int { return q.budget.usedInLastMinute(now) }

// Ticket is one request's place in a [Queue]. Its owner keeps it, and may move it
// to another class or take it back while it waits. The zero value is in no queue.
type Ticket[Work any] struct {
	// Work is whatever the owner needs in order to make the request.
	Work  Work
	class Class
	rank  int64
	place int
}

// line holds the tickets of one class as a heap, the lowest rank on top.
type line[Work any] []*Ticket[Work]

func (l line[Work]) Len() int           { return len(l) }
func (l line[Work]) Less(i, j int) bool { return l[i].rank < l[j].rank }

func (l line[Work]) Swap(i, j int) {
	l[i], l[j] = l[j], l[i]
	l[i].place, l[j].place = i, j
}

func (l *line[Work]) Push(item any) {
	ticket, _ := item.(*Ticket[Work])
	ticket.place = len(*l)
	*l = append(*l, ticket)
}

func (l *line[Work]) Pop() any {
	last := len(*l) - 1
	ticket := (*l)[last]
	(*l)[last] = nil
	*l = (*l)[:last]
	return ticket
}
