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
}

// input holds the fields of every tool in the scripts.
type input struct {
	Command   string `json:"command,omitempty"`
	FilePath  string `json:"file_path,omitempty"`
	OldString string `json:"old_string,omitempty"`
	NewString string `json:"new_string,omitempty"`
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

func (a action) gives(result string) action {
	a.result = result
	return a
}

func (s *stage) over() bool { return s.ctx.Err() != nil }

func (s *stage) wait(d time.Duration) {
	if s.over() || s.role.skip(d) {
		return
	}
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
	}
}

// present ends the session's past: from here on, waits take real time.
func (s *stage) present() {
	if s.role.past.Swap(0) != 0 {
		close(s.role.caughtUp)
	}
}

func (s *stage) log(event wire.Event) {
	if !s.over() {
		s.report.Log(event)
	}
}

func (s *stage) spend(cost agent.Micros) {
	if !s.over() {
		s.report.Spend(cost)
	}
}

// say writes a message as a model request would: inside a span, a word at a time.
func (s *stage) say(text string) {
	if s.over() {
		return
	}
	span := ids.New("sevt")
	s.report.Log(wire.Event{ID: span, Type: model.ModelRequestStart})
	if words := strings.SplitAfter(text, " "); s.role.skip(time.Duration(len(words)) * s.pace) {
		s.report.Say(text)
	} else {
		for i := 0; i < len(words) && !s.over(); i++ {
			s.report.Say(words[i])
			s.wait(s.pace)
		}
	}
	tokens := wire.Tokens{Input: 40 + s.random.Int64N(900), Output: int64(len(text) / 4), CacheRead: 4000 + s.random.Int64N(9000)}
	s.report.Log(wire.Event{Type: model.ModelRequestEnd, RequestStartID: span, ModelUsage: &tokens, IsError: new(false)})
	s.report.Count(tokens)
}

// use makes a call that runs unasked.
func (s *stage) use(a action) {
	if s.over() {
		return
	}
	id := s.report.Use(a.Call)
	s.wait(time.Duration(1000+s.random.IntN(3000)) * time.Millisecond)
	s.log(wire.Result(id, a.result, false))
}

// ask makes calls that wait, and returns their answers. A void call has an empty one.
func (s *stage) ask(actions ...action) []wire.Event {
	answers := make([]wire.Event, len(actions))
	if s.over() {
		return answers
	}
	calls := make([]agent.Call, len(actions))
	for i, a := range actions {
		calls[i] = a.Call
	}
	var answered sync.WaitGroup
	for i, question := range s.report.Ask(calls...) {
		answered.Go(func() {
			select {
			case answers[i] = <-question.Answer:
			case <-s.ctx.Done():
			}
			switch answers[i].Verdict() {
			case model.Allow:
				s.log(wire.Result(question.ID, actions[i].result, false))
			case model.Deny:
				s.log(wire.Result(question.ID, cmp.Or(answers[i].DenyMessage, "The operator denied this call."), true))
			}
		})
	}
	answered.Wait()
	return answers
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
