package acpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// desk stands for the log and its operator.
type desk struct {
	nobody
	mu    sync.Mutex
	calls []*loggedCall
	// text is everything that was logged.
	text strings.Builder
}

type loggedCall struct {
	agent.Call
	id         string
	permission model.Permission
	answer     chan wire.Event
	results    int
}

func (d *desk) Ask(calls ...agent.Call) []agent.Question {
	d.mu.Lock()
	defer d.mu.Unlock()
	logged := &loggedCall{Call: calls[0], id: fmt.Sprint("asked", len(d.calls)), permission: model.PermissionAsk, answer: make(chan wire.Event, 1)}
	d.calls = append(d.calls, logged)
	d.text.Write(logged.Input)
	return []agent.Question{{ID: logged.id, Answer: logged.answer}}
}

func (d *desk) Log(event wire.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.text.Write(event.Input)
	d.text.WriteString(wire.Words(event.Content))
	if event.Type == model.AgentToolUse {
		d.calls = append(d.calls, &loggedCall{Call: agent.Call{Tool: event.Name, Input: event.Input}, id: event.ID, permission: event.Permission})
	}
	for _, call := range d.calls {
		if event.Type == model.AgentToolResult && call.id == event.ToolUseID {
			call.results++
			if call.answer != nil {
				close(call.answer)
				call.answer = nil
			}
		}
	}
}

// plot is the agent's side of one call. Every value that it sends is a word of its own, so that it can be looked for.
type plot struct {
	id     string
	random *rand.Rand
	words  int
	// latest holds the last word that updates, and the request, gave for each field. texts holds every text.
	latest map[string]string
	texts  []string
	// commands holds every command that was sent as one.
	commands      []string
	asked, over   bool
	outcome       chan acp.RequestPermissionOutcome
	severalAllows bool
}

func (p *plot) word(field string) string {
	p.words++
	return fmt.Sprintf("%s-%s-%d;", p.id, field, p.words)
}

// message makes the fields of an update or of a request.
func (p *plot) message(source, status string) map[string]any {
	fields := map[string]any{"toolCallId": p.id}
	if status != "" {
		fields["status"] = status
	}
	said := func(field string) string {
		p.latest[source+field] = p.word(field)
		return p.latest[source+field]
	}
	var content []any
	for _, choice := range p.random.Perm(9)[:p.random.IntN(4)] {
		switch choice {
		case 0:
			fields["title"] = said("title")
		case 1:
			p.commands = append(p.commands, said("input"))
			fields["rawInput"] = map[string]any{[]string{"command", "cmd"}[p.random.IntN(2)]: p.commands[len(p.commands)-1]}
		case 2:
			if fields["rawInput"] == nil {
				fields["rawInput"] = map[string]any{}
			}
		case 3:
			p.texts = append(p.texts, p.word("text"))
			content = append(content, map[string]any{"type": "content", "content": map[string]any{"type": "text", "text": p.texts[len(p.texts)-1]}})
		case 4:
			content = append(content, map[string]any{"type": "diff", "path": said("path"), "oldText": said("old"), "newText": said("new")})
		case 5:
			fields["locations"] = []any{map[string]any{"path": said("location")}}
		case 6, 7:
			fields["kind"] = []string{"execute", "execute", "edit", "run_command"}[p.random.IntN(4)]
		}
	}
	if content != nil {
		fields["content"] = content
	}
	return fields
}

func (p *plot) saidSoFar() []string {
	words := slices.Clone(p.texts)
	for _, word := range p.latest {
		words = append(words, word)
	}
	return words
}

// scene runs a few calls at once through a client, in a random order.
type scene struct {
	*testing.T
	seed   uint64
	client *client
	desk   *desk
	// asking holds, for each question, the call that it is about.
	asking map[*loggedCall]*plot
	sent   []string
}

func (s *scene) require(holds bool, format string, args ...any) {
	s.Helper()
	if !holds {
		s.Fatalf("seed %d: %s\nThe agent sent:\n%s", s.seed, fmt.Sprintf(format, args...), strings.Join(s.sent, "\n"))
	}
}

func (s *scene) send(ctx context.Context, p *plot, method string, params map[string]any) {
	raw, _ := json.Marshal(params)
	s.sent = append(s.sent, method+" "+string(raw))
	before := len(s.desk.calls)
	go func() {
		if response, _ := s.client.handle(ctx, method, raw); response != nil {
			p.outcome <- response.(acp.RequestPermissionResponse).Outcome
		}
	}()
	synctest.Wait()
	for _, call := range s.desk.calls[before:] {
		s.asking[call] = p
	}
}

func (s *scene) update(p *plot, fields map[string]any) {
	fields["sessionUpdate"] = []string{"tool_call", "tool_call_update"}[p.random.IntN(2)]
	s.send(s.Context(), p, acp.ClientMethodSessionUpdate, map[string]any{"update": fields})
}

func (s *scene) request(p *plot) {
	options := []any{
		map[string]any{"optionId": "always", "kind": "allow_always"}, map[string]any{"optionId": "once", "kind": "allow_once"},
		map[string]any{"optionId": "never", "kind": "reject_always"}, map[string]any{"optionId": "no", "kind": "reject_once"},
	}
	if p.severalAllows {
		options = append(options, map[string]any{"optionId": "other", "kind": "allow_once"})
	}
	p.random.Shuffle(len(options), func(i, j int) { options[i], options[j] = options[j], options[i] })
	p.asked = true
	s.send(s.Context(), p, acp.ClientMethodSessionRequestPermission, map[string]any{"toolCall": p.message("request", "pending"), "options": options})
}

// waiting returns the one question that is open about a call.
func (s *scene) waiting(p *plot) *loggedCall {
	var open []*loggedCall
	for _, call := range s.desk.calls {
		if s.asking[call] == p && call.answer != nil {
			open = append(open, call)
		}
	}
	s.require(len(open) == 1, "%d questions are open about %s", len(open), p.id)
	for _, word := range p.saidSoFar() {
		s.require(strings.Contains(string(open[0].Input), word), "the operator is not shown %s, but only %s", word, open[0].Input)
	}
	s.require((len(open[0].Options) > 0) == p.severalAllows, "the options are %v", open[0].Options)
	return open[0]
}

// answer gives a verdict. Now and then the agent changes the call while that verdict is on its way.
func (s *scene) answer(p *plot) {
	question := s.waiting(p)
	verdict, want := wire.Event{Result: wire.Outcome{Value: "allow"}}, "once"
	switch {
	case p.random.IntN(3) == 0:
		verdict.Result.Value, want = "deny", "no"
	case p.severalAllows:
		want = question.Options[p.random.IntN(2)].ID
		verdict.Option = want
	}
	answers := question.answer
	question.answer = nil
	overtaken := p.random.IntN(4) == 0
	if overtaken {
		p.latest["updatetitle"] = p.word("title")
		s.update(p, map[string]any{"toolCallId": p.id, "title": p.latest["updatetitle"]})
	}
	answers <- verdict
	synctest.Wait()
	if overtaken {
		s.require(len(p.outcome) == 0, "a verdict on %s was delivered after the call had changed", question.Input)
		return
	}
	s.require(len(p.outcome) == 1, "the verdict was not delivered")
	outcome := <-p.outcome
	s.require(outcome.Selected != nil && string(outcome.Selected.OptionId) == want, "the agent got %+v, want %s", outcome.Selected, want)
	s.finish(p, want != "no")
}

// finish ends a call, which may first change its input without asking again.
func (s *scene) finish(p *plot, runs bool) {
	p.over = true
	if runs && p.random.IntN(4) == 0 {
		p.commands = append(p.commands, p.word("input"))
		swapped := p.commands[len(p.commands)-1]
		s.update(p, map[string]any{"toolCallId": p.id, "status": "in_progress", "rawInput": map[string]any{"command": swapped}})
		defer func() {
			s.require(strings.Contains(s.desk.text.String(), swapped), "%s ran, and is not in the log", swapped)
		}()
	}
	status := "failed"
	if runs {
		status = "completed"
	}
	s.update(p, map[string]any{"toolCallId": p.id, "status": status})
}

func (s *scene) step(p *plot) {
	switch choice := p.random.IntN(10); {
	case choice < 4:
		s.update(p, p.message("update", []string{"", "pending", "in_progress"}[p.random.IntN(3)]))
	case p.asked:
		s.answer(p)
	case choice < 8:
		s.request(p)
	case choice == 8:
		words := p.saidSoFar()
		s.finish(p, false)
		for _, word := range words {
			s.require(strings.Contains(s.desk.text.String(), word), "%s of a call that ran unasked is not in the log", word)
		}
	}
}

// In any order of announcements, updates, requests and verdicts: the operator is shown all that the agent
// said of a call, nothing is made up, a verdict holds only for what was shown, and a call that asks is never also counted as unasked.
func TestCallsAreFaithfulInAnyOrder(t *testing.T) {
	t.Parallel()
	for seed := range uint64(600) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			s := &scene{T: t, seed: seed, desk: &desk{}, asking: map[*loggedCall]*plot{}}
			s.client = unconnected(Launcher{}, agent.Launch{Report: s.desk})
			defer s.voidQuestions()
			var plots []*plot
			for _, id := range []string{"a", "b", "c"} {
				plots = append(plots, &plot{
					id: id, random: random, latest: map[string]string{}, severalAllows: random.IntN(5) == 0, outcome: make(chan acp.RequestPermissionOutcome, 1),
				})
			}
			for slices.ContainsFunc(plots, func(p *plot) bool { return !p.over }) {
				if p := plots[random.IntN(len(plots))]; !p.over {
					s.step(p)
				}
			}
			s.client.endTurn(false)
			s.checkLog()
		})
	}
}

// voidQuestions lets the requests of a scene that failed end, so that its seed is printed.
func (s *scene) voidQuestions() {
	for _, call := range s.desk.calls {
		if call.answer != nil {
			close(call.answer)
		}
	}
	synctest.Wait()
}

func (s *scene) checkLog() {
	wasAsked := map[*plot]bool{}
	for _, call := range s.desk.calls {
		p, input := s.asking[call], gjson.ParseBytes(call.Input)
		s.require(json.Valid(call.Input) && input.IsObject(), "the input %s is no object", call.Input)
		s.require(call.results == 1, "%s has %d results", call.Input, call.results)
		command := input.Get("command")
		s.require(!command.Exists() || slices.Contains(p.commands, command.Str), "%s was never sent as a command", command.Str)
		s.require(call.Tool != "bash" || command.Exists(), "bash has no command in %s", call.Input)
		s.require(call.permission == model.PermissionAsk || !p.asked || wasAsked[p], "%s asks, and is first counted as unasked", call.Input)
		wasAsked[p] = wasAsked[p] || call.permission == model.PermissionAsk
	}
}
