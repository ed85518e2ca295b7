package export

import "blaiseboard/model"

// inArrivalOrder puts back the queued inputs that explain a session's state.
//
// A log shows queued inputs last. Read back from there, a message that was
// stranded by a failure would look like a request to resume, and an interrupt
// that the server never stamped would look as if it had come too late to matter.
func inArrivalOrder(sum model.Summary, log model.Log) model.Log {
	if sum.State != model.Failed && sum.State != model.Interrupted {
		return log
	}
	firstQueued := log.Len()
	for firstQueued > 0 && log.Event(firstQueued-1).Queued {
		firstQueued--
	}
	if firstQueued == log.Len() {
		return log
	}
	for idle := firstQueued - 1; idle >= 0; idle-- {
		if log.Event(idle).Type == model.SessionIdle {
			return queuedBeforeIdle{Log: log, idle: idle, firstQueued: firstQueued}
		}
	}
	return log
}

// queuedBeforeIdle moves a log's queued inputs to just before its last idle event.
type queuedBeforeIdle struct {
	model.Log
	idle, firstQueued int
}

func (q queuedBeforeIdle) Mark(i int) model.Mark { return q.Event(i).Mark() }

func (q queuedBeforeIdle) Event(i int) model.Event {
	queued := q.Len() - q.firstQueued
	switch {
	case i < q.idle:
		return q.Log.Event(i)
	case i < q.idle+queued:
		return q.Log.Event(q.firstQueued + i - q.idle)
	}
	return q.Log.Event(i - queued)
}
