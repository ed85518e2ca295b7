package runner

import (
	"fmt"

	"blaiseboard/internal/protocol/wire"
)

// claimRoom tells the runner what the session needs, and pauses it if another needs its place. It reports whether there is more to do.
func (w *worker) claimRoom() bool {
	s := &w.record
	wanted := room{slot: w.readyForTurn() || w.turn.IsOpen() && w.granted.slot}
	wanted.place = w.turn.IsOpen() || wanted.slot && w.granted.slot || !s.Environment.Resting() || !w.nextEnvironment().Resting()
	use := w.use()
	var evicted bool
	w.granted, evicted = w.runner.capacity.update(w.claim, wanted, use)
	if w.granted.slot && !wanted.place {
		return true // With a slot, it needs a place.
	}
	w.noteWait(wanted)
	if !evicted || use < idle {
		return false
	}
	active := placesPerRun * w.runner.config.MaxRuns
	w.queueEdit(func(e *edit) {
		e.Pause = true
		e.add(wire.Notice(fmt.Sprintf("The environment is paused to make room: it was the longest idle of the %d that may be active.", active)))
	})
	return true
}

func (w *worker) use() use {
	switch s := &w.record; {
	case w.turn.IsOpen():
		return inUse
	case !s.Environment.Ready() || s.Pause || s.End != "" || w.stopping:
		return settling
	case len(s.Background) > 0:
		return idleWithCommands
	}
	return idle
}

// giveSlotBack sends a session with another message to the end of the queue.
func (w *worker) giveSlotBack() {
	w.granted, _ = w.runner.capacity.update(w.claim, room{place: true}, inUse)
}
