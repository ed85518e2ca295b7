package agentlog

import (
	"slices"
	"strconv"

	"blaiseboard/model"
)

// phase is where a thread stands in its turn.
type phase int

const (
	notBegun phase = iota
	working
	retrying
	ended
	failed
	interrupted
)

// Stop reasons of our own, for which the protocol has no word.
const (
	// NoReply is for a turn that the log calls over, though the agent gave no answer.
	NoReply model.StopReason = "no_reply"
	// Stopped is for a thread that did not complete its turn, where the log does not say why.
	Stopped model.StopReason = "stopped"
)

// InTurn reports whether a turn has begun, and not ended.
func (t *Thread) InTurn() bool { return t.phase == working || t.phase == retrying }

// Failed reports whether the last turn ended in an error.
func (t *Thread) Failed() bool { return t.phase == failed }

// Interrupted reports whether the last turn was cut short.
func (t *Thread) Interrupted() bool { return t.phase == interrupted }

// Replied reports whether a message of the agent's is the last thing in the turn.
func (t *Thread) Replied() bool { return t.replied }

// Turns counts the session's turns so far, with those that were taken back.
func (t *Thread) Turns() int { return t.turns }

// openStatus starts a thread's status event, which names its agent.
func (t *Thread) openStatus(kind model.Type) draft {
	d := t.open(kind, "")
	if t.name != "" {
		d.text("agent_name", t.name)
	}
	return d
}

// Start says that the thread is at work. Most records only imply that.
func (t *Thread) Start() {
	primary := t.primary
	switch {
	case t.phase == working:
		return
	case t.isPrimary():
		if !t.InTurn() {
			t.turns++
		}
		t.open(model.SessionRunning, "").emitImplied()
	case primary.InTurn() || t.Background:
		if !t.InTurn() {
			primary.working = append(primary.working, t)
		}
		t.openStatus(model.ThreadRunning).emitImplied()
	default:
		// An agent runs helpers of its own between turns, such as one that suggests a prompt.
		return
	}
	t.phase = working
}

// Warn is an error that did not end the turn.
func (t *Thread) Warn(message string) { t.reportError("unknown_error", message, "") }

// Retry is a request to the model that failed, and will be tried again.
func (t *Thread) Retry(message string) {
	if !t.InTurn() {
		t.Start()
	}
	t.reportError("model_request_failed_error", message, "retrying")
	if t.phase != working {
		return
	}
	kind := model.SessionRescheduled
	if !t.isPrimary() {
		kind = model.ThreadRescheduled
	}
	t.phase = retrying
	t.openStatus(kind).emitImplied()
}

func (t *Thread) reportError(kind, message, retry string) {
	d := t.open(model.SessionError, "").add(`,"error":{"type":"`, kind, `"`).text("message", message)
	if retry != "" {
		d.add(`,"retry_status":{"type":"`, retry, `"}`)
	}
	d.add("}").emit()
}

// Fail ends the turn with an error.
func (t *Thread) Fail(message string) {
	if !t.InTurn() {
		t.Start()
	}
	t.reportError("unknown_error", message, "exhausted")
	t.stop(model.StopRetriesExhausted, failed)
}

// Interrupt ends the turn because the person interrupted it.
func (t *Thread) Interrupt() {
	if !t.InTurn() {
		t.Start()
	}
	t.open(model.UserInterrupt, "").emit()
	t.stop(model.StopEndTurn, interrupted)
}

// End records that the log says the turn is over. A log may say so twice.
func (t *Thread) End(reason model.StopReason) {
	if t.phase == retrying && reason == model.StopEndTurn {
		reason = NoReply // The last that is known is an error, so the work cannot be called finished.
	}
	t.stop(reason, ended)
}

// Abandon ends a turn that the log left open, as an agent that is killed does. Its sub-agents went with it.
func (t *Thread) Abandon() {
	used := t.writer.used
	t.writer.used = true // The record is about what comes next.
	t.stop(model.StopAbandoned, interrupted)
	t.writer.used = used
}

// TakeBack says that the person withdrew the newest turns, of those that still stand.
func (t *Thread) TakeBack(turns int) {
	if turns > 0 && t.isPrimary() {
		t.Abandon()
		t.open(model.TurnsTakenBack, "").add(`,"turns":`, strconv.Itoa(turns)).emitImplied()
	}
}

func (t *Thread) stop(reason model.StopReason, next phase) {
	// A helper that ran between turns never counted as working, but it did end.
	if !t.InTurn() && (t.isPrimary() || t.phase != notBegun) {
		return
	}
	t.phase = next
	t.flushTokens()
	if !t.isPrimary() {
		t.primary.working = slices.DeleteFunc(t.primary.working, func(other *Thread) bool { return other == t })
		t.idle(model.ThreadIdle, reason)
		return
	}
	t.idle(model.SessionIdle, reason)
	children := t.working
	t.working = nil
	for _, child := range children {
		child.phase = ended
		// The session's idle event stops every thread, so a thread that keeps working needs a new running event.
		if child.Background && next == ended {
			child.Start()
		}
	}
}

func (t *Thread) idle(kind model.Type, reason model.StopReason) {
	t.openStatus(kind).add(`,"stop_reason":{"type":`, string(Quote(string(reason))), "}").emit()
}
