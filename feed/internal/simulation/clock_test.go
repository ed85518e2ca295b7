package simulation

import (
	"container/heap"
	"time"
)

// clock runs what is due, in order, and takes no real time to wait.
type clock struct {
	now     time.Time
	pending agenda
	serial  int
}

type appointment struct {
	at     time.Time
	serial int
	do     func()
}

type agenda []appointment

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(x any)   { *a = append(*a, x.(appointment)) }

func (a agenda) Less(i, j int) bool {
	return a[i].at.Before(a[j].at) || a[i].at.Equal(a[j].at) && a[i].serial < a[j].serial
}

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}

func (c *clock) at(at time.Time, do func()) {
	c.serial++
	if at.Before(c.now) {
		at = c.now
	}
	heap.Push(&c.pending, appointment{at, c.serial, do})
}

func (c *clock) after(wait time.Duration, do func()) { c.at(c.now.Add(wait), do) }

func (c *clock) every(interval time.Duration, do func()) {
	c.after(interval, func() {
		do()
		c.every(interval, do)
	})
}

func (c *clock) run(length time.Duration) {
	end := c.now.Add(length)
	for len(c.pending) > 0 && !c.pending[0].at.After(end) {
		next := heap.Pop(&c.pending).(appointment)
		c.now = next.at
		next.do()
	}
	c.now = end
}
