package acpclient

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/host"
	"blaiseboard/internal/testkit"
)

// open is a request of the agent's that waits for a verdict.
type open struct {
	shown  gjson.Result
	answer chan wire.Event
	// done gets a value when the agent has its answer.
	done chan bool
}

// inbox hands each question to the test.
type inbox struct {
	nobody
	asked chan open
}

func (in inbox) Ask(calls ...agent.Call) []agent.Question {
	question := open{shown: gjson.ParseBytes(calls[0].Input), answer: make(chan wire.Event, 1)}
	in.asked <- question
	return []agent.Question{{ID: plug.NewMark(), Answer: question.answer}}
}

// bindingScene keeps its own account of what was allowed, from what the operator was shown and nothing else.
type bindingScene struct {
	*testing.T
	random  *rand.Rand
	client  *client
	inbox   inbox
	dir     string
	waiting []open
	allowed []gjson.Result
	steps   []string
	// written counts the changes that the runner made.
	written int
}

var (
	sceneNames    = []string{"a", "b", "./a", "link-to-a"}
	sceneContents = []string{"x 1", "x 2", "y 1", "y 2", ""}
)

func pickFrom[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (s *bindingScene) contents() map[string]string {
	all := map[string]string{}
	for _, name := range []string{"a", "b"} {
		data, _ := os.ReadFile(filepath.Join(s.dir, name))
		all[name] = string(data)
	}
	return all
}

// settle waits until a request has its answer, or has become a question.
func (s *bindingScene) settle(done chan bool) {
	select {
	case <-done:
	case question := <-s.inbox.asked:
		question.done = done
		s.waiting = append(s.waiting, question)
	}
}

func (s *bindingScene) send(method string, params map[string]any) {
	raw, _ := json.Marshal(params)
	s.steps = append(s.steps, string(raw))
	done := make(chan bool, 1)
	go func() {
		_, _ = s.client.handle(s.Context(), method, raw)
		done <- true
	}()
	s.settle(done)
}

func (s *bindingScene) ask() {
	input := map[string]any{"file_path": pickFrom(s.random, sceneNames)}
	kind := pickFrom(s.random, []string{"read", "edit", "edit", "write"})
	switch kind {
	case "edit":
		swap := pickFrom(s.random, []string{"xy", "yx", "12", "21"})
		input["old_string"], input["new_string"] = swap[:1], swap[1:]
	case "write":
		input["content"] = pickFrom(s.random, sceneContents)
	}
	s.send(acp.ClientMethodSessionRequestPermission, map[string]any{
		"toolCall": map[string]any{"toolCallId": fmt.Sprint(len(s.steps)), "kind": kind, "rawInput": input},
		"options":  []any{map[string]any{"optionId": "yes", "kind": "allow_once"}},
	})
}

func (s *bindingScene) answer() {
	i := s.random.IntN(len(s.waiting))
	question := s.waiting[i]
	s.waiting = slices.Delete(s.waiting, i, i+1)
	verdict := pickFrom(s.random, []string{"allow", "allow", "deny"})
	s.steps = append(s.steps, verdict+" "+question.shown.Raw)
	if verdict == "allow" {
		s.allowed = append(s.allowed, question.shown)
	}
	question.answer <- wire.Event{Result: wire.Outcome{Value: verdict}}
	s.settle(question.done)
}

// showsChange reports whether a call, as it was shown, is this very change.
func showsChange(shown gjson.Result, name, before, after string) bool {
	if !strings.HasSuffix(shown.Get("file_path").Str, name) {
		return false
	}
	old := shown.Get("old_string").Str
	if content := shown.Get("content"); content.Exists() {
		return content.Str == after && (old == before || old != "" && strings.Replace(before, old, content.Str, 1) == after)
	}
	return old != "" && strings.Replace(before, old, shown.Get("new_string").Str, 1) == after
}

func (s *bindingScene) step(seed uint64) {
	before := s.contents()
	switch choice := s.random.IntN(10); {
	case choice < 2:
		s.ask()
	case choice < 6 && len(s.waiting) > 0:
		s.answer()
	default:
		s.send(acp.ClientMethodFsWriteTextFile, map[string]any{"path": pickFrom(s.random, sceneNames), "content": pickFrom(s.random, sceneContents)})
	}
	for name, after := range s.contents() {
		if after == before[name] {
			continue
		}
		i := slices.IndexFunc(s.allowed, func(shown gjson.Result) bool { return showsChange(shown, name, before[name], after) })
		if i < 0 {
			s.Fatalf("seed %d: %s went from %q to %q, and no allow showed that:\n%s", seed, name, before[name], after, strings.Join(s.steps, "\n"))
		}
		s.allowed = slices.Delete(s.allowed, i, i+1)
		s.written++
	}
}

// In any order of asks, verdicts and writes, each change to a file uses up an allow that showed exactly that change.
func TestTheRunnerWritesOnlyWhatAVerdictCovered(t *testing.T) {
	t.Parallel()
	written := 0
	for seed := range uint64(16) {
		s := &bindingScene{T: t, random: rand.New(rand.NewPCG(seed, 0)), dir: t.TempDir(), inbox: inbox{asked: make(chan open)}}
		testkit.Must(t, os.WriteFile(filepath.Join(s.dir, "a"), []byte("x 1"), 0o600))
		testkit.Must(t, os.Symlink("a", filepath.Join(s.dir, "link-to-a")))
		place := plug.Place{Machine: host.Machine{Env: []string{"PATH=" + os.Getenv("PATH")}}, Dir: s.dir}
		s.client = unconnected(Launcher{}, agent.Launch{Report: s.inbox, Place: place})
		for range 24 {
			s.step(seed)
		}
		for _, question := range s.waiting {
			close(question.answer)
			<-question.done
		}
		written += s.written
	}
	if written < 16 {
		t.Errorf("only %d writes went through, which proves little", written)
	}
}
