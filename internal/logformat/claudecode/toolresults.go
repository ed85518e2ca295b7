package claudecode

import (
	"slices"
	"strings"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

// results holds the calls whose end is not in its usual place.
type results struct {
	// early holds the records that came before their calls, oldest first.
	early []earlyResult
	// flushing is set while those are read without their calls.
	flushing bool
	// background holds the commands that were left running, by the ids of their tasks.
	background map[string]backgroundCall
	// hooked holds the calls whose prompt a hook has answered, until their results.
	hooked map[string]bool
}

type earlyResult struct {
	call, id string
	thread   *agentlog.Thread
	held     agentlog.Held
}

type backgroundCall struct {
	id     string
	thread *agentlog.Thread
}

func newResults() results {
	return results{background: map[string]backgroundCall{}, hooked: map[string]bool{}}
}

// holdForCall keeps a record back if it has the result of a call that has not been logged yet.
func (r *reader) holdForCall(thread *agentlog.Thread, record agentlog.Value, id string) bool {
	if r.results.flushing || len(r.results.early) == agentlog.MaxHeld {
		return false
	}
	for block := range record.Get("message").Get("content").All() {
		if call := block.Get("tool_use_id").Str(); call != "" && !r.writer.HasCall(call) {
			r.results.early = append(r.results.early, earlyResult{call, id, thread, r.writer.Hold()})
			return true
		}
	}
	return false
}

func (r *reader) resumeResults(call string) {
	if i := slices.IndexFunc(r.results.early, func(early earlyResult) bool { return early.call == call }); i >= 0 {
		early := r.results.early[i]
		r.results.early = slices.Delete(r.results.early, i, i+1)
		r.writer.Resume(early.held, func(record agentlog.Value) { r.readUser(early.thread, record, early.id) })
	}
}

func (r *reader) flushResults() {
	r.results.flushing = true
	for len(r.results.early) > 0 {
		r.resumeResults(r.results.early[0].call)
	}
	r.results.flushing = false
}

func (r *reader) readToolResult(thread *agentlog.Thread, record, block agentlog.Value, id string) {
	call, failed := block.Get("tool_use_id").Str(), block.Get("is_error").True()
	details := record.Get("toolUseResult").Or(record.Get("tool_use_result"))
	stoppedInRun := record.Get("toolCallEnded").Is("stopped_during_run")
	if !r.readDecision(thread, call, decisionOn(record, call)) && failed && !stoppedInRun {
		readOlderDenial(thread, call, record, details, block.Get("content"))
	}
	outcome := agentlog.Succeeded
	switch task := details.Get("backgroundTaskId"); {
	case stoppedInRun || details.Get("interrupted").True():
		outcome = agentlog.CutShort
	case record.Get("toolCallEnded").Is("end_unknown"):
		// A resumed session makes this up for a call that was open when its process died.
		defer thread.Abandon()
		outcome = agentlog.Unknown
	case failed:
		outcome = agentlog.Failed
	case task.Exists():
		outcome = agentlog.Unknown
		r.results.background[task.Str()] = backgroundCall{call, thread}
	case block.Get("content").FirstText().HasPrefix(leftRunning):
		// A sub-agent's log has no details.
		outcome = agentlog.Unknown
		name, _, _ := strings.Cut(strings.TrimPrefix(block.Get("content").FirstText().Str(), leftRunning), ".")
		r.results.background[name] = backgroundCall{call, thread}
	}
	thread.Result(id, call, block.Get("content").Raw(), outcome)
	r.results.polled(details)
	r.agents.returned(thread, call, details, failed)
	if isTeammate(details) {
		r.writer.Neighbours.Join(details.Get("team_name").Str(), details.Get("name").Str(), record.Get("timestamp").Time())
	}
}

const leftRunning = "Command running in background with ID: "

// decisionOn finds what a transcript, or stream-json, says of who decided a call.
func decisionOn(record agentlog.Value, call string) agentlog.Value {
	for meta := range record.Get("tool_result_meta").All() {
		if meta.Get("id").Is(call) {
			return meta.Get("permission_decision")
		}
	}
	return record.Get("permissionDecision")
}

// promptHook is the event of the hooks that answer a prompt.
const promptHook = "PermissionRequest"

// readDecision reports whether the log says who decided.
func (r *reader) readDecision(thread *agentlog.Thread, call string, decision agentlog.Value) bool {
	source := decision.Get("source")
	byPerson, byPolicy := source.HasPrefix("user_"), source.Is("config") || source.Is("hook")
	accepted, rejected := decision.Get("decision").Is("accept"), decision.Get("decision").Is("reject")
	// A hook that runs before any prompt is a policy, and has the same source.
	wasAsked := source.Is("hook") && (r.results.hooked[call] || decision.Get("reasonCode").Is("hook:"+promptHook))
	delete(r.results.hooked, call)
	switch {
	case wasAsked && accepted:
		thread.AnsweredThroughHook(call, model.Allow)
	case wasAsked && rejected:
		thread.AnsweredThroughHook(call, model.Deny)
	case source.Is("hook") && accepted && r.stream:
		return false // Only a transcript says which hook it was.
	case byPerson && accepted:
		thread.Answered(call, model.Allow)
	case byPerson && rejected:
		thread.Answered(call, model.Deny)
	case byPolicy && accepted:
		thread.Permitted(call)
	case byPolicy && rejected:
		thread.Blocked(call, decision.Get("reasonCode").Or(source).Str())
	default:
		return false
	}
	return true
}

func readOlderDenial(thread *agentlog.Thread, call string, record, details, content agentlog.Value) {
	switch denial := record.Get("toolDenialKind"); {
	case denial.Is("permission-rule"), denial.HasPrefix("automode-"):
		thread.Blocked(call, denial.Str())
	case denial.Exists() && !denial.Is("user-rejected"):
	case denial.Exists(), details.Is("User rejected tool use"), content.FirstText().HasPrefix("The user doesn't want to proceed with this tool use"):
		thread.Answered(call, model.Deny)
	}
}

var outcomeOfTask = map[string]agentlog.Outcome{
	"completed": agentlog.Succeeded, "failed": agentlog.Failed, "killed": agentlog.CutShort, "stopped": agentlog.CutShort,
}

// settle gives a command in the background its result, once its task has ended.
func (r *results) settle(task, status string, content []byte) {
	if call, found := r.background[task]; found && outcomeOfTask[status] != agentlog.Unknown {
		delete(r.background, task)
		call.thread.Result("", call.id, content, outcomeOfTask[status])
	}
}

func (r *results) noticed(notice string) {
	r.settle(element(notice, "task-id"), element(notice, "status"), agentlog.Quote(element(notice, "summary")))
}

// polled takes in the result of a call that looked at a task. No notice follows one that saw its end.
func (r *results) polled(details agentlog.Value) {
	if len(r.background) == 0 {
		return
	}
	task := details.Get("task").Or(details)
	status := task.Get("status").Str()
	if task.Get("exitCode").Count() > 0 {
		status = "failed"
	}
	r.settle(task.Get("task_id").Or(task.Get("shellId")).Str(), status, task.Get("output").Or(task.Get("stdout")).Raw())
}
