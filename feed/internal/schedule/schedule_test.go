package schedule

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"blaiseboard/internal/sys/backoff"
	"blaiseboard/internal/testkit"
)

var start = time.Date(2026, 11, 2, 9, 0, 0, 0, time.UTC)

// drain grants for so long, and puts each ticket back. It returns when each class was granted.
func drain(q *Queue[Class], length time.Duration) (all []time.Time, byClass map[Class]int) {
	byClass = map[Class]int{}
	for now := start; now.Sub(start) < length; {
		ticket, retryAt := q.Next(now)
		if ticket == nil {
			now = retryAt
			continue
		}
		all = append(all, now)
		byClass[ticket.Work]++
		q.Done()
		q.Put(ticket, ticket.Work, now.UnixNano())
	}
	return all, byClass
}

func queueOf(rate int, classes ...Class) *Queue[Class] {
	q := NewQueue[Class](Config{Rate: rate, Beat: time.Second}, start)
	for _, class := range classes {
		q.Put(&Ticket[Class]{Work: class}, class, 0)
	}
	return q
}

func TestNoMinuteExceedsTheRate(t *testing.T) {
	for _, rate := range []int{2, 7, 60, 600} {
		for _, class := range []Class{Operator, FirstRead} {
			times, _ := drain(queueOf(rate, class), 10*time.Minute)
			for i := rate; i < len(times); i++ {
				if span := times[i].Sub(times[i-rate]); span < time.Minute {
					t.Fatalf("%d requests came in %s", rate+1, span)
				}
			}
			if len(times) < rate*5 {
				t.Errorf("only %d requests in ten minutes at a rate of %d", len(times), rate)
			}
		}
	}
}

func TestTheUrgentGetMostAndNothingStarves(t *testing.T) {
	_, granted := drain(queueOf(600, Changed, Verify, FirstRead, Archived, Recheck), 2*time.Minute)
	if granted[Changed] < 1000 || min(granted[Verify], granted[FirstRead], granted[Archived], granted[Recheck]) < 10 {
		t.Error(granted)
	}
}

func TestRechecksKeepToTheirShare(t *testing.T) {
	_, granted := drain(queueOf(600, RecheckBusy, Recheck), time.Minute)
	testkit.Equal(t, [2]int{granted[RecheckBusy], granted[Recheck]}, [2]int{150, 30})
}

func TestTheOperatorNeverWaitsBehindTheBackground(t *testing.T) {
	q := queueOf(600, slices.Repeat([]Class{Changed}, 100)...)
	for range MaxInFlight {
		q.Next(start)
	}
	q.SlowUntil(start.Add(time.Second))
	if ticket, _ := q.Next(start); ticket != nil {
		t.Error("too many are in flight")
	}
	q.Put(&Ticket[Class]{Work: Operator}, Operator, 0)
	if ticket, _ := q.Next(start); ticket == nil || ticket.Work != Operator {
		t.Error("the operator waits")
	}
	q.CloseUntil(start.Add(time.Minute))
	q.Put(&Ticket[Class]{Work: Operator}, Operator, 0)
	if _, retryAt := q.Next(start); !retryAt.Equal(start.Add(time.Minute)) {
		t.Errorf("a retry-after holds until %s", retryAt)
	}
}

func TestTicketsLeaveInOrderHoweverTheyWereMoved(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	q, tickets := NewQueue[int64](Config{Beat: time.Second}, start), make([]Ticket[int64], 200)
	for range 2000 {
		ticket, class, rank := &tickets[random.IntN(len(tickets))], Operator+Class(random.IntN(3)), random.Int64N(1000)
		ticket.Work = int64(class)*1000 + rank
		q.Put(ticket, class, rank)
		q.Remove(&tickets[random.IntN(len(tickets))])
	}
	var order []int64
	for ticket, _ := q.Next(start); ticket != nil; ticket, _ = q.Next(start) {
		order = append(order, ticket.Work)
		q.Done()
	}
	if len(order) < 50 || !slices.IsSorted(order) {
		t.Error(order)
	}
}

func TestASweepsLengthFollowsTheFleet(t *testing.T) {
	for pages, want := range map[int]time.Duration{1: 2 * time.Second, 10: 7 * time.Second, 100: 27 * time.Second, 500: 133 * time.Second} {
		l := NewLister(Config{Rate: 600, Beat: time.Second}, backoff.Policy{}, start)
		var starts []time.Time
		for page := range 4 * pages {
			now, _ := l.Due(Sweep)
			if page%pages == 0 {
				starts = append(starts, now)
			}
			l.PageRead(Sweep, now, now.Add(50*time.Millisecond), page%pages == pages-1)
		}
		testkit.Equal(t, starts[3].Sub(starts[2]).Round(time.Second), want)
		due, _ := l.Due(Sweep)
		_, running := l.Due(Running)
		if l.Overdue(due.Add(5*time.Second)) || !l.Overdue(due.Add(20*time.Second)) || (running != None) != (pages > 1) {
			t.Errorf("%d pages: the walk of running sessions is %s", pages, running)
		}
	}
}
