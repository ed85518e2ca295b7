package notices

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/sys/lease"
)

const (
	// turnEvery is how often a courier asks for its turn while another process tells on the same channel.
	turnEvery = 100 * time.Millisecond
	// restAfterFailure is long enough for another process to get its turn, in case the channel works there.
	restAfterFailure = 5 * turnEvery
)

// Courier delivers the notices of one channel, one telling at a time.
type Courier struct {
	Channel
	ledger ledger
	// turn keeps two processes from telling of one item at once. It is nil where nothing is kept.
	turn     *lease.Lease
	complain func(what string, err error)
	round    round
	wake     chan struct{}
}

// NewCourier returns the courier of a channel. Those with the same directory share their receipts, and with "" none is kept.
func NewCourier(channel Channel, dir string, complain func(what string, err error)) *Courier {
	c := &Courier{Channel: channel, complain: complain, wake: make(chan struct{}, 1)}
	if dir != "" {
		c.ledger.dir = filepath.Join(dir, ledgerVersion, channel.Name)
		c.turn = lease.New(c.ledger.dir + ".lock")
	}
	return c
}

// Offer takes all that needs a person now, in order. What was offered before and is not among them is dropped.
// Call it at least once a second, which is also what has failed notices tried again. It does no I/O.
func (c *Courier) Offer(all []Notice) {
	if !c.round.replace(all) {
		return
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// HasTold reports whether a notice has a receipt.
func (c *Courier) HasTold(n Notice) bool { return c.ledger.has(n) }

// Adopt records that a notice was told by an earlier release.
func (c *Courier) Adopt(n Notice) error { return c.ledger.add(n) }

// Run delivers until ctx ends. It does not wait for a terminal that takes nothing.
func (c *Courier) Run(ctx context.Context) {
	tidy := time.NewTicker(renewEvery)
	defer tidy.Stop()
	c.ledger.sweep()
	for ctx.Err() == nil {
		if due := c.due(); len(due) > 0 {
			c.deliver(ctx, due)
			continue
		}
		select {
		case <-c.wake:
		case <-tidy.C:
			for _, n := range c.round.current() {
				c.ledger.has(n) // That renews it.
			}
			c.ledger.sweep()
		case <-ctx.Done():
		}
	}
}

// due returns what is to be told next, if anything.
func (c *Courier) due() []Notice {
	for {
		next := c.round.due(c.together, time.Now())
		if len(next) == 0 {
			return nil
		}
		if untold := c.untold(next); len(untold) > 0 {
			return untold
		}
	}
}

// untold leaves out what has a receipt.
func (c *Courier) untold(all []Notice) []Notice {
	return slices.DeleteFunc(all, func(n Notice) bool {
		told := c.ledger.has(n)
		if told {
			c.round.told(n)
		}
		return told
	})
}

func (c *Courier) deliver(ctx context.Context, due []Notice) {
	// Where the turn cannot be had, or its holder is stuck, this process goes on: silence is worse than a repeat.
	if c.takeTurn() == lease.Other {
		rest(ctx, turnEvery)
		return
	}
	due = c.untold(due)
	err := c.tellAll(ctx, due)
	for _, n := range due {
		if err != nil {
			c.round.fail(n, time.Now())
			continue
		}
		c.round.told(n)
		c.complain("a notice was sent, and may be sent again, as that cannot be saved", c.ledger.add(n))
	}
	if c.turn != nil {
		_ = c.turn.Release() // The others go on without it.
	}
	if err != nil && ctx.Err() == nil {
		c.complain(c.Failure, err)
		rest(ctx, restAfterFailure)
	}
}

func (c *Courier) takeTurn() lease.Holder {
	if c.turn == nil {
		return lease.Mine
	}
	holder, _ := c.turn.Take()
	return holder
}

// tellAll gives signs of life while a timed channel works. Any other that takes long is stuck, and should look so.
func (c *Courier) tellAll(ctx context.Context, due []Notice) error {
	if len(due) == 0 {
		return nil
	}
	items := make([]inbox.Item, len(due))
	for i, n := range due {
		items[i] = n.Item
	}
	told := make(chan error, 1)
	go func() { told <- c.tell(ctx, items) }()
	beat := time.NewTicker(time.Second)
	defer beat.Stop()
	for {
		select {
		case err := <-told:
			return err
		case <-beat.C:
		}
		switch {
		case c.timed:
			c.takeTurn()
		case ctx.Err() != nil:
			return ctx.Err()
		}
	}
}

func rest(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
