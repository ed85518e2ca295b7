package watched

import (
	"errors"
	"slices"
	"time"

	"blaiseboard/internal/operator/policy"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// Why an answer is not to be sent.
var (
	ErrAlreadySent = errors.New("this board has already sent an answer to that call")
	ErrNotWaiting  = errors.New("that call does not wait")
)

// ReadFirstError says that an earlier answer may have arrived. Only a read that begins at After or later can tell.
type ReadFirstError struct{ After time.Time }

func (ReadFirstError) Error() string { return "the last answer may have arrived" }

// Delivery says what became of an answer that was sent.
type Delivery uint8

// The ways that a send can end.
const (
	sending Delivery = iota
	Accepted
	// Unclear may or may not have arrived.
	Unclear
	// NotTaken did nothing.
	NotTaken
)

// answerKey tells a call's verdict from its result, since a custom tool that asks takes both.
type answerKey struct {
	call   string
	result bool
}

type answer struct {
	delivery Delivery
	endedAt  time.Time
}

func keyOf(cmd model.Command) answerKey {
	return answerKey{call: cmd.Call, result: cmd.Action == model.ActionResult}
}

// BeginAnswer returns the event to send for an allow, a deny or a result. It does so at
// most once for each, unless the history proves that the last one never arrived.
// Call [Session.EndAnswer] after the send.
func (s *Session) BeginAnswer(cmd model.Command) (wire.Input, error) {
	call, waits := s.Row().Awaited(cmd.Call)
	earlier, sent := s.answers[keyOf(cmd)]
	if sent && earlier.delivery != Unclear {
		return wire.Input{}, ErrAlreadySent
	}
	if !waits {
		return wire.Input{}, ErrNotWaiting
	}
	if sure := s.link.LagPassedAt(earlier.endedAt); sent && s.link.LastRead().Before(sure) {
		return wire.Input{}, ReadFirstError{After: sure}
	}
	if err := policy.CheckCommand(cmd, call); err != nil {
		return wire.Input{}, err
	}
	if s.answers == nil {
		s.answers = map[answerKey]answer{}
	}
	s.answers[keyOf(cmd)] = answer{delivery: sending}
	s.touch()
	return answerEvent(cmd), nil
}

func answerEvent(cmd model.Command) wire.Input {
	switch cmd.Action {
	case model.ActionResult:
		return wire.CustomResult(cmd.Call, cmd.Text, cmd.IsError)
	case model.ActionAllow:
		return wire.Choose(cmd.Call, cmd.Option)
	default:
		return wire.Deny(cmd.Call, cmd.Text)
	}
}

// EndAnswer takes in how the send went.
func (s *Session) EndAnswer(cmd model.Command, delivery Delivery, now time.Time) {
	s.answers[keyOf(cmd)] = answer{delivery: delivery, endedAt: now}
	if delivery == NotTaken {
		delete(s.answers, keyOf(cmd))
	}
	s.touch()
}

// sentAnswers lists the calls whose answer is on its way, and forgets the answers that the events have caught up with.
func (s *Session) sentAnswers(row *model.Row) []string {
	if len(s.answers) == 0 {
		return nil
	}
	awaited := make(map[answerKey]bool, len(row.Waiting))
	for _, call := range row.Waiting {
		awaited[answerKey{call: call.ID, result: call.Need() == model.NeedsResult}] = true
	}
	var sent []string
	for key, answer := range s.answers {
		switch {
		// Events that are still being read may yet bring the call back.
		case !awaited[key] && answer.delivery != sending && s.link.Settled():
			delete(s.answers, key)
		case awaited[key] && answer.delivery != Unclear:
			sent = append(sent, key.call)
		}
	}
	slices.Sort(sent)
	return sent
}
