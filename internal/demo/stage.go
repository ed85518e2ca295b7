package demo

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/scripted"
	"blaiseboard/model"
)

// stage is one turn of a script. Once the turn is over every action does
// nothing, so a script reads straight through with no checks.
type stage struct {
	ctx    context.Context
	role   *role
	report agent.Reporter
	random *rand.Rand
	// pace is the time that a word takes to write.
	pace    time.Duration
	outcome agent.Outcome
	err     error
}

// action is a call, with the result that it pretends to have.
type action struct {
	agent.Call
	result string
	fails  bool
}

// input holds the fields of every tool in the scripts.
type input struct {
	Command   string `json:"command,omitempty"`
	FilePath  string `json:"file_path,omitempty"`
	OldString string `json:"old_string,omitempty"`
	NewString string `json:"new_string,omitempty"`
	Content   string `json:"content,omitempty"`
	Pattern   string `json:"pattern,omitempty"`
	Query     string `json:"query,omitempty"`
}

func tool(name string, in input) action {
	encoded, _ := wire.Encode(in) // Strings always encode.
	return action{Call: agent.Call{Tool: name, Input: encoded}}
}

func bash(command string) action { return tool("bash", input{Command: command}) }
func read(path string) action    { return tool("read", input{FilePath: path}) }
func grep(pattern string) action { return tool("grep", input{Pattern: pattern}) }

func (a action) returning(result string) action {
	a.result = result
	return a
}

// judged gives a call the auto policy's decision: a permission, and the reason where it did not allow.
func (a action) judged(permission model.Permission, reason string) action {
	a.Evaluation = &wire.Evaluation{Type: "auto", Judgement: &wire.Judgement{Type: permission, Reason: reason}}
	return a
}

func (s *stage) turnIsOver() bool { return s.ctx.Err() != nil }

func (s *stage) wait(d time.Duration) {
	if s.turnIsOver() || s.role.skipAhead(d) {
		return
	}
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
	}
}

// enterPresent ends the session's past: from here on, waits take real time.
func (s *stage) enterPresent() {
	if s.role.past.Swap(0) != 0 {
		close(s.role.reachedPresent)
	}
}

func (s *stage) log(event wire.Event) {
	if !s.turnIsOver() {
		s.report.Log(event)
	}
}

func (s *stage) spend(cost agent.Micros) {
	if !s.turnIsOver() {
		s.report.Spend(cost)
	}
}

// say writes a message as a model request would: inside a span, a word at a time.
func (s *stage) say(text string) {
	if s.turnIsOver() {
		return
	}
	span := ids.New("sevt")
	s.report.Log(wire.Event{ID: span, Type: model.ModelRequestStart})
	if words := strings.SplitAfter(text, " "); s.role.skipAhead(time.Duration(len(words)) * s.pace) {
		s.report.Say(text)
	} else {
		for i := 0; i < len(words) && !s.turnIsOver(); i++ {
			s.report.Say(words[i])
			s.wait(s.pace)
		}
	}
	tokens := wire.Tokens{Input: 40 + s.random.Int64N(900), Output: int64(len(text) / 4), CacheRead: 4000 + s.random.Int64N(9000)}
	if s.role.contextTokens.Load() > 0 {
		tokens = s.growContext(tokens.Input, tokens.Output)
	}
	s.endRequest(span, tokens)
}

func (s *stage) endRequest(span string, tokens wire.Tokens) {
	s.report.Log(wire.Event{Type: model.ModelRequestEnd, RequestStartID: span, ModelUsage: &tokens, IsError: new(false)})
	s.report.Count(tokens)
}

// use makes a call that runs unasked.
func (s *stage) use(a action) {
	if s.turnIsOver() {
		return
	}
	a.Evaluation = cmp.Or(a.Evaluation, &wire.Evaluation{Type: "always_allow"})
	id := s.report.Use(a.Call)
	s.wait(time.Duration(1000+s.random.IntN(3000)) * time.Millisecond)
	s.log(wire.Result(id, a.result, false))
}

// ask makes calls that wait, and returns their answers. A void call has an empty one.
func (s *stage) ask(actions ...action) []wire.Event {
	answers := make([]wire.Event, len(actions))
	if s.turnIsOver() {
		return answers
	}
	calls := make([]agent.Call, len(actions))
	for i, a := range actions {
		calls[i] = a.Call
		if a.Evaluation == nil && (!a.Custom || a.VerdictFirst) {
			calls[i].Evaluation = &wire.Evaluation{Type: "always_ask"}
		}
	}
	var answered sync.WaitGroup
	for i, question := range s.report.Ask(calls...) {
		answered.Go(func() { answers[i] = s.awaitAnswer(question, actions[i]) })
	}
	answered.Wait()
	return answers
}

// awaitAnswer waits for a call's answer, and logs the result that follows from a verdict.
func (s *stage) awaitAnswer(question agent.Question, a action) wire.Event {
	var answer wire.Event
	select {
	case answer = <-question.Answer:
	case <-s.ctx.Done():
	}
	switch {
	case a.Custom: // Its result comes from the client.
	case answer.Verdict() == model.Allow:
		s.log(wire.Result(question.ID, a.result, false))
	case answer.Verdict() == model.Deny:
		s.log(wire.Result(question.ID, cmp.Or(answer.DenyMessage, "The operator denied this call."), true))
	}
	return answer
}

// propose asks for calls, and says done if all are allowed.
func (s *stage) propose(done string, actions ...action) {
	for _, answer := range s.ask(actions...) {
		if answer.Verdict() == model.Deny {
			done = scripted.AfterVerdict(false, answer.DenyMessage)
		}
	}
	s.say(done)
	s.spend(2 * agent.Cent)
}

// problem logs an error that the turn survives.
func (s *stage) problem(p wire.Problem, retry string) {
	p.RetryStatus.Type = retry
	s.log(wire.Event{Type: model.SessionError, Error: &p})
}
