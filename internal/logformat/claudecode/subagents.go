package claudecode

import (
	"cmp"
	"path"
	"strings"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

// subAgents ties sub-agents to the calls that started them. A transcript names the
// sub-agent only in the call's result, so until then its prompt is the link.
type subAgents struct {
	byCall   map[string]*task
	byPrompt map[string]*task
	// ofFile holds the agent that each of the session's other files is about.
	ofFile map[string]string
	// runOfTask names the run of each workflow, and inRun lists each run's agents.
	runOfTask map[string]string
	inRun     map[string][]*agentlog.Thread
}

// sideQuestion starts the id of the agent that answers a /btw.
const sideQuestion = "aside_question"

// task is a call that starts a sub-agent.
type task struct {
	name, prompt string
	background   bool
	thread       *agentlog.Thread
}

func newSubAgents() subAgents {
	return subAgents{
		byCall: map[string]*task{}, byPrompt: map[string]*task{}, ofFile: map[string]string{},
		runOfTask: map[string]string{}, inRun: map[string][]*agentlog.Thread{},
	}
}

func (s subAgents) called(call string, input agentlog.Value) {
	name := cmp.Or(input.Get("subagent_type").Str(), "sub-agent")
	if description := input.Get("description").Str(); description != "" {
		name += " (" + description + ")"
	}
	t := &task{name: cmp.Or(input.Get("name").Str(), name), prompt: strings.TrimSpace(input.Get("prompt").Str()), background: input.Get("run_in_background").True()}
	s.byCall[call], s.byPrompt[t.prompt] = t, t
}

func (t *task) threadAs(session *agentlog.Thread, id string) *agentlog.Thread {
	thread := session.Child(id, t.name)
	thread.Background = thread.Background || t.background
	t.thread = thread
	return thread
}

// ofRecord returns the thread of a record in a sub-agent's transcript.
func (s subAgents) ofRecord(session *agentlog.Thread, id string, record agentlog.Value, file string) *agentlog.Thread {
	if session.HasChild(id) {
		return session.Child(id, "")
	}
	if t := s.byPrompt[strings.TrimSpace(taskIn(record.Get("message").Get("content").Text()))]; t != nil {
		return t.threadAs(session, id)
	}
	name := cmp.Or(record.Get("agentName").Str(), "sub-agent")
	if strings.HasPrefix(id, sideQuestion) {
		name = "side question"
	}
	thread := session.Child(id, name)
	thread.Background = record.Get("teamName").Exists()
	if folder := path.Dir(file); path.Base(path.Dir(folder)) == "workflows" {
		thread.Background = true
		s.inRun[path.Base(folder)] = append(s.inRun[path.Base(folder)], thread)
	}
	return thread
}

// ofCall returns the thread that a call started. Where the sub-agent's own id is "", the call's stands for it.
func (s subAgents) ofCall(session *agentlog.Thread, call, id string) *agentlog.Thread {
	switch t := s.byCall[call]; {
	case t == nil:
		return session.Child(cmp.Or(id, call), "sub-agent")
	case t.thread != nil:
		return t.thread
	default:
		return t.threadAs(session, cmp.Or(id, call))
	}
}

// started handles the stream-json record that says a task began. A task may also be a command in the background.
func (s subAgents) started(session *agentlog.Thread, record agentlog.Value) {
	if call := record.Get("tool_use_id").Str(); s.byCall[call] != nil {
		s.ofCall(session, call, record.Get("task_id").Str()).Start()
	}
}

// returned takes in a call's result.
func (s subAgents) returned(caller *agentlog.Thread, call string, outcome agentlog.Value, failed bool) {
	if run := outcome.Get("runId"); run.Exists() {
		s.runOfTask[outcome.Get("taskId").Str()] = run.Str()
	}
	t := s.byCall[call]
	if t == nil {
		return
	}
	if isTeammate(outcome) {
		t.background = true // Only its prompt will link it to this call.
		if t.thread != nil {
			t.thread.Background = true
		}
		return
	}
	delete(s.byPrompt, t.prompt)
	t.prompt = ""
	switch id := outcome.Get("agentId").Str(); {
	case id != "" && t.thread == nil && !caller.HasChild(id):
		t.threadAs(caller, id).Start() // Its own file is not here.
	case id != "" && caller.HasChild(id):
		t.threadAs(caller, id)
	case t.thread == nil:
		return
	}
	switch {
	case outcome.Get("status").Is("async_launched"):
		t.thread.Background = true
	case failed:
		t.thread.End(agentlog.Stopped)
	case !t.thread.Background:
		t.thread.End(model.StopEndTurn)
	}
}

func isTeammate(outcome agentlog.Value) bool { return outcome.Get("status").Is("teammate_spawned") }

// ended takes in a notice that a task is over.
func (s subAgents) ended(session *agentlog.Thread, id, status string) {
	for _, thread := range s.inRun[s.runOfTask[id]] {
		thread.End(agentlog.Stopped) // Those that completed have said so.
	}
	if !session.HasChild(id) {
		return
	}
	thread := session.Child(id, "")
	switch status {
	case "completed":
		thread.End(model.StopEndTurn)
	case "failed":
		thread.End(model.StopRetriesExhausted)
	default:
		thread.End(agentlog.Stopped)
	}
}
