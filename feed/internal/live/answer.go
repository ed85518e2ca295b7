package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/client"
	"blaiseboard/internal/operator/policy"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// send posts one event, and returns the id that the platform gave it.
func (s *session) send(ctx context.Context, e wire.Input) (string, error) {
	return s.src.Conn.Send(ctx, s.src.operatorTurn(), s.id, e)
}

// message sends a message. If the reply is lost, the history says whether it arrived.
func (s *session) message(ctx context.Context, text string) (string, error) {
	same := func(e model.Event) bool { return e.Type == model.UserMessage && e.Text() == text }
	earlier, _ := s.findLast(same)
	id, err := s.send(ctx, wire.Message(text))
	if client.KindOf(err) != client.Outage {
		return id, err
	}
	if s.readNow(ctx) != nil {
		return "", fmt.Errorf("%w; the message may have arrived, so look before you send it again", err)
	}
	if e, found := s.findLast(same); found && e.ID != earlier.ID {
		return e.ID, nil
	}
	return "", fmt.Errorf("%w; the message is not in the history so far", err)
}

// findLast looks through the newest events.
func (s *session) findLast(match func(model.Event) bool) (model.Event, bool) {
	const reach = 200
	log := s.src.board.Log(s.key())
	for i := log.Len() - 1; i >= max(0, log.Len()-reach); i-- {
		if e := log.Event(i); match(e) {
			return e, true
		}
	}
	return model.Event{}, false
}

// answer sends a verdict or a result for one call, at most once.
func (s *session) answer(ctx context.Context, cmd model.Command) (string, error) {
	event, err := s.beginAnswer(ctx, cmd)
	if errors.Is(err, watched.ErrNotWaiting) {
		return "", s.whyNotOpen(cmd.Call)
	}
	if err != nil {
		return "", err
	}
	id, err := s.send(ctx, event)
	kind := client.KindOf(err)
	delivery := watched.NotTaken
	switch {
	case err == nil:
		delivery = watched.Accepted
	case kind == client.Outage:
		delivery = watched.Unclear
	}
	s.update(func(w *watched.Session, now time.Time) link.Actions {
		w.EndAnswer(cmd, delivery, now)
		return link.Actions{}
	})
	if kind != client.Outage && kind != client.Refused || s.readNow(ctx) != nil {
		return id, err
	}
	return s.explainFailedAnswer(cmd, event, err)
}

// beginAnswer first reads the history, where an earlier answer may have arrived.
func (s *session) beginAnswer(ctx context.Context, cmd model.Command) (event wire.Input, err error) {
	for {
		s.update(func(w *watched.Session, _ time.Time) link.Actions {
			event, err = w.BeginAnswer(cmd)
			return link.Actions{}
		})
		var first watched.ReadFirstError
		if !errors.As(err, &first) {
			return event, err
		}
		sleep(ctx, time.Until(first.After), nil)
		if err := s.readNow(ctx); err != nil {
			return event, fmt.Errorf("%w, and the history cannot be read to tell: %w", first, err)
		}
	}
}

// explainFailedAnswer goes by a history that was read after the send. An answer whose reply was lost may have counted.
func (s *session) explainFailedAnswer(cmd model.Command, sent wire.Input, failure error) (string, error) {
	row := s.row()
	call, waits := row.Awaited(cmd.Call)
	if waits && policy.CheckCommand(cmd, call) == nil {
		return "", failure
	}
	if !waits {
		call, _ = row.Outcome(cmd.Call)
	}
	sameAnswer := cmd.Action == model.ActionResult || call.Verdict == sent.Result
	if client.KindOf(failure) == client.Outage && call.ID != "" && !call.Voided && sameAnswer {
		return call.Answer, nil
	}
	return "", s.whyNotOpen(cmd.Call)
}

func (s *session) whyNotOpen(id string) error {
	row := s.row()
	outcome, known := row.Outcome(id)
	if !known {
		answer, found := s.findLast(func(e model.Event) bool { return e.Call == id && e.Verdict != "" })
		outcome.Verdict, known = answer.Verdict, found
	}
	switch {
	case row.State == model.Terminated:
		return errors.New("the session has ended")
	case !known && row.Local != nil:
		return fmt.Errorf("prompt %s is not open, so it was answered already or has closed", id)
	case !known:
		return fmt.Errorf("the session is not waiting on %s", id)
	case outcome.Voided:
		return errors.New("that call no longer waits: an interrupt or its thread's end voided it")
	case outcome.Verdict == "":
		return fmt.Errorf("%w: it has its result", model.ErrAnsweredElsewhere)
	}
	return fmt.Errorf("%w: the verdict that counted is %s", model.ErrAnsweredElsewhere, outcome.Verdict)
}

// historyPatience is how many times the usual lag a command waits for the history to show it.
const historyPatience = 5

// AwaitHistory reads a session's history until it holds the event of a command that was taken. A history
// that lags shows the stop before the command, and whoever reads it next would take that for the command's result.
func (b *Board) AwaitHistory(ctx context.Context, sent model.Receipt) error {
	s := b.session(sent.Session)
	if s == nil || sent.Event == "" || s.row().Can(model.ReadWithoutLag) || s.src.Conn.Lag() == 0 {
		return nil
	}
	lag := s.src.shared.Timing.Lag
	ctx, cancel := context.WithTimeout(ctx, historyPatience*lag)
	defer cancel()
	isSent := func(e model.Event) bool { return e.ID == sent.Event }
	for wait := lag / 24; ; wait = min(2*wait, lag/3) {
		err := s.readNow(ctx)
		if _, found := s.findLast(isSent); found || s.deleted() {
			return nil
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
		if !sleep(ctx, wait, nil) {
			return errors.New("its history does not show it yet")
		}
	}
}
