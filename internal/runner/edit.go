package runner

import (
	"cmp"
	"slices"
	"time"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

// maxOpenCalls keeps a session's record small, even if its agent never reports a result.
const maxOpenCalls = 256

// edit builds one write to the store. Adding an event also updates the session's record to match.
type edit struct {
	*store.Session
	change  *store.Change
	now     time.Time
	secrets *masker
	err     error
}

// apply runs fill on a change, and then sets when the session was updated and when it is next due.
func (r *Runner) apply(change *store.Change, fill func(*edit) error) error {
	e := &edit{Session: &change.Session, change: change, secrets: r.secrets, now: r.config.Clock(change.Session.ID)}
	before := e.Updated
	if err := cmp.Or(fill(e), e.err); err != nil {
		return err
	}
	if e.Updated.Equal(before) {
		e.tick()
	}
	e.Due = r.nextDue(e.Session)
	return nil
}

// tick returns a time later than any that the session has used, even if the clock stands still or steps back.
func (e *edit) tick() time.Time {
	at := e.now.UTC().Truncate(time.Microsecond)
	if !at.After(e.Updated) {
		at = e.Updated.Add(time.Microsecond)
	}
	e.Updated = at
	return at
}

func (e *edit) append(event wire.Event, at time.Time) {
	if event.ID == "" {
		event.ID = ids.New("sevt")
	}
	body, err := wire.Encode(&event)
	e.err = cmp.Or(e.err, err)
	e.Seq++
	e.LastEvent = at
	e.change.Events = append(e.change.Events, store.Event{Seq: e.Seq, Type: event.Type, At: at, Body: body})
}

// add logs an event.
func (e *edit) add(event wire.Event) {
	at := e.tick()
	event.ProcessedAt = wire.Time{Time: at}
	if event.Type.Direction() != model.In {
		event.Content = e.secrets.replaceInBlocks(event.Content)
	}
	e.append(event, at)
	switch event.Type {
	case model.AgentToolUse:
		if e.TurnOpen && event.Permission != model.PermissionDeny && len(e.Open) < maxOpenCalls {
			e.Open = append(e.Open, event.ID)
		}
	case model.AgentToolResult:
		e.Open = slices.DeleteFunc(e.Open, func(id string) bool { return id == event.ToolUseID })
	case model.SessionRunning:
		e.setStatus(model.StatusRunning, "", at)
	case model.SessionRescheduled:
		e.setStatus(model.StatusRescheduling, "", at)
	case model.SessionIdle:
		e.setStatus(model.StatusIdle, event.StopReason.Type, at)
	case model.SessionTerminated:
		e.setStatus(model.StatusTerminated, "", at)
	}
}

func (e *edit) setStatus(status model.SessionStatus, stop model.StopReason, at time.Time) {
	if e.Status == model.StatusRunning {
		e.Active += at.Sub(e.StatusAt)
	}
	e.Status, e.Stop, e.StatusAt = status, stop, at
}

// queue logs an input as accepted, and leaves it for the worker.
func (e *edit) queue(event wire.Event) {
	e.append(event, e.tick())
	e.Inbox = append(e.Inbox, store.Queued{Seq: e.Seq, Type: event.Type})
}

// take logs a queued input as processed, which moves it to the end of the history.
func (e *edit) take(in input) {
	e.Inbox = slices.DeleteFunc(e.Inbox, func(q store.Queued) bool { return q.Seq == in.seq })
	e.change.Superseded = append(e.change.Superseded, in.seq)
	e.add(in.Event)
	if in.Type == model.UserMessage {
		e.Unsent = append(e.Unsent[max(0, len(e.Unsent)-maxInbox):], e.Seq)
	}
}

func (e *edit) markSent(messages []int64) {
	e.Unsent = slices.DeleteFunc(e.Unsent, func(seq int64) bool { return slices.Contains(messages, seq) })
}

// markUnsent undoes markSent. The messages are older than any that were taken up since.
func (e *edit) markUnsent(messages []int64) { e.Unsent = slices.Concat(messages, e.Unsent) }

func (e *edit) markRunning() {
	if e.Status != model.StatusRunning {
		e.add(wire.Event{Type: model.SessionRunning})
	}
}

// markRetrying is for an agent whose request to its model failed, and that tries again by itself.
func (e *edit) markRetrying(problem *wire.Problem) {
	if e.Running() {
		e.add(wire.Event{Type: model.SessionError, Error: problem})
	}
	if e.Status == model.StatusRunning {
		e.add(wire.Event{Type: model.SessionRescheduled})
	}
}

// endTurn gives each open call a result, so that none seems to be running in a later turn.
func (e *edit) endTurn() {
	e.voidWaiting()
	for _, call := range slices.Clone(e.Open) {
		if !e.inBackground(call) {
			e.add(wire.Result(call, "The turn ended before this call finished.", true))
		}
	}
	e.TurnOpen = false
}

// voidWaiting takes no more answers for the calls that wait. Each gets a result
// when the turn ends, since a board takes a call that asked to be waiting until then.
func (e *edit) voidWaiting() {
	for _, call := range e.Waiting {
		if !slices.Contains(e.Open, call.ID) {
			e.Open = append(e.Open, call.ID)
		}
	}
	e.Waiting = nil
}

// goIdle logs what the session has used, and then the idle event.
func (e *edit) goIdle(idle wire.Event) {
	usage := usageOf(e.Session)
	e.add(wire.Event{Type: model.SessionUsage, Usage: &usage, Budget: wire.Optional[wire.Budget]{Given: e.Cap > 0, Value: wire.Limit(e.Cap)}})
	e.add(idle)
}

// idleOrRun goes idle on the calls that still wait, or keeps running if none of them blocks the agent.
func (e *edit) idleOrRun() {
	if !slices.ContainsFunc(e.Waiting, func(call store.Awaited) bool { return !call.RunsOn }) {
		e.markRunning()
		return
	}
	ids := make([]string, len(e.Waiting))
	for i, call := range e.Waiting {
		ids[i] = call.ID
	}
	e.goIdle(wire.Idle(model.StopRequiresAction, ids...))
}

// stopWaitingFor removes a call from those that wait.
func (e *edit) stopWaitingFor(id string) {
	e.Waiting = slices.DeleteFunc(e.Waiting, func(call store.Awaited) bool { return call.ID == id })
}

// nextDue says when a session next needs a worker.
func (r *Runner) nextDue(s *store.Session) time.Time {
	switch {
	case needsWorker(s):
		return time.Unix(1, 0).UTC() // Long past, whatever any instance's clock says.
	case r.config.IdlePolicy == IdleEnd && !s.Environment.Gone():
		return s.LastEvent.Add(r.config.Idle)
	}
	return time.Time{}
}

func needsWorker(s *store.Session) bool {
	if s.End != "" {
		return s.Erase || s.Status != model.StatusTerminated || !endIsOver(s)
	}
	return s.TurnOpen || s.Pause || !s.Environment.Resting() || wantsTurn(s) || slices.ContainsFunc(s.Inbox, isUrgent)
}

// wantsTurn reports whether there is a message to take up, or a cap has been lifted.
func wantsTurn(s *store.Session) bool {
	return !s.AtCap() && (s.Stop == model.StopBudgetReached || slices.ContainsFunc(s.Inbox, isMessage))
}

func isMessage(q store.Queued) bool { return q.Type == model.UserMessage }

// isUrgent reports whether an input is taken up at once, even in the middle of a turn.
func isUrgent(q store.Queued) bool { return !isMessage(q) }
