package feed

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/client"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// answerState is how far this board has got with answering a call.
type answerState int

const (
	answerSending answerState = iota + 1
	answerAccepted
	// answerUnclear may have arrived, so the history is read before another is sent.
	answerUnclear
)

// send posts one event, and returns the id that the platform gave it.
func (s *session) send(ctx context.Context, e wire.Input) (string, error) {
	raw, err := s.src.client.Call(ctx, client.Request{
		Method: http.MethodPost, Path: client.SessionPath(s.id, "/events"), Body: wire.SendRequest{Events: []wire.Input{e}},
	})
	return gjson.GetBytes(raw, "data.0.id").Str, err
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
	return "", fmt.Errorf("%w; the message is not in the history", err)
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
	var before answerState
	s.update(func() {
		if before = s.answers[cmd.Call]; before == 0 || before == answerUnclear {
			if s.answers == nil {
				s.answers = map[string]answerState{}
			}
			s.answers[cmd.Call] = answerSending
		}
	})
	if before == answerSending || before == answerAccepted {
		return "", errors.New("this board has already sent an answer to that call")
	}
	id, after, err := s.deliver(ctx, cmd, before)
	s.update(func() {
		if s.answers[cmd.Call] = after; after == 0 {
			delete(s.answers, cmd.Call)
		}
	})
	return id, err
}

func (s *session) deliver(ctx context.Context, cmd model.Command, before answerState) (string, answerState, error) {
	if before == answerUnclear {
		if err := s.readNow(ctx); err != nil {
			return "", before, fmt.Errorf("the last answer may have arrived, and the history cannot be read to tell: %w", err)
		}
	}
	call, open := s.current().Awaited(cmd.Call)
	if !open {
		return "", 0, s.whyNotOpen(cmd.Call)
	}
	event, err := answerEvent(cmd, call)
	if err != nil {
		return "", 0, err
	}
	id, err := s.send(ctx, event)
	kind := client.KindOf(err)
	if err == nil {
		return id, answerAccepted, nil
	}
	if kind != client.Outage && kind != client.Refused {
		return "", 0, err
	}
	after := answerState(0)
	if kind == client.Outage {
		after = answerUnclear
	}
	if s.readNow(ctx) != nil {
		return "", after, err
	}
	row := s.current()
	if _, open := row.Awaited(cmd.Call); open {
		return "", after, err
	}
	if outcome, known := row.Outcome(cmd.Call); kind == client.Outage && known && !outcome.Voided && outcome.Verdict == event.Result {
		return outcome.Answer, answerAccepted, nil
	}
	return "", 0, s.whyNotOpen(cmd.Call)
}

func answerEvent(cmd model.Command, call model.Call) (wire.Input, error) {
	switch need := call.Need(); {
	case need == model.NeedsWorker:
		return wire.Input{}, errors.New("that call is allowed already, and waits for a worker to run it")
	case need == model.NeedsResult && cmd.Action != model.ActionResult:
		return wire.Input{}, errors.New("that is a custom tool call: it waits for a result, not for a verdict")
	case need == model.NeedsResult:
		return wire.CustomResult(call.ID, cmd.Text, cmd.IsError), nil
	case cmd.Action == model.ActionResult:
		return wire.Input{}, errors.New("that call waits for a verdict, not for a result")
	case cmd.Action == model.ActionDeny:
		return wire.Deny(call.ID, cmd.Text), nil
	case !call.Allowable():
		return wire.Input{}, errors.New("that call's input has not been seen, so it can be denied but not allowed")
	}
	return wire.Allow(call.ID), nil
}

func (s *session) whyNotOpen(id string) error {
	row := s.current()
	outcome, known := row.Outcome(id)
	if !known {
		answer, found := s.findLast(func(e model.Event) bool { return e.Call == id && e.Verdict != "" })
		outcome.Verdict, known = answer.Verdict, found
	}
	switch {
	case row.State == model.Terminated:
		return errors.New("the session has ended")
	case !known:
		return fmt.Errorf("the session is not waiting on %s", id)
	case outcome.Voided:
		return errors.New("that call no longer waits: an interrupt or its thread's end voided it")
	case outcome.Verdict == "":
		return fmt.Errorf("%w: it has its result", model.ErrAnsweredElsewhere)
	}
	return fmt.Errorf("%w: the verdict that counted is %s", model.ErrAnsweredElsewhere, outcome.Verdict)
}
