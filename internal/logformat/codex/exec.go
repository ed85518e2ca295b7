package codex

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

// Exec is what codex exec --json prints.
var Exec = &agentlog.Format{
	Name: "the output of codex exec --json", Agent: agent, Recognises: isExec,
	NewReader: func(w *agentlog.Writer) agentlog.Reader {
		return &execReader{writer: w, runs: map[string]int{}, open: map[string]bool{}}
	},
}

func isExec(record gjson.Result) bool {
	switch record.Get("type").Str {
	case "thread.started":
		return record.Get("thread_id").Exists()
	case "item.started", "item.updated", "item.completed":
		return record.Get("item.type").Exists()
	}
	return false
}

type execReader struct {
	writer *agentlog.Writer
	// runs counts each session's runs. Each run numbers its items from zero, so a later one's ids get a suffix.
	runs   map[string]int
	suffix string
	// open holds the calls that have started, and not completed.
	open map[string]bool
}

func (r *execReader) Read(record agentlog.Value, _ string) {
	kind, id := record.Get("type").Str(), ""
	if kind == "thread.started" {
		id = record.Get("thread_id").Str()
		r.startRun(id)
	}
	thread := r.writer.Session(id)
	if thread == nil {
		thread = r.writer.Session(agentlog.Unnamed)
	}
	switch kind {
	case "thread.started", "turn.started":
		thread.Start()
	case "turn.completed":
		thread.ThreadTotal(tokensOf(record.Get("usage")))
		thread.Start()
		thread.End(model.StopEndTurn)
	case "turn.failed":
		thread.Fail(errorText(record.Get("error")))
	case "error":
		readExecError(thread, record.Get("message").Str())
	case "item.started", "item.completed":
		r.readItem(thread, record.Get("item"), kind == "item.completed")
	}
}

func (*execReader) Flush() {}

func (r *execReader) startRun(session string) {
	r.runs[session]++
	r.suffix = ""
	clear(r.open)
	if run := r.runs[session]; run > 1 {
		r.suffix = "#" + strconv.Itoa(run)
	}
}

func readExecError(thread *agentlog.Thread, message string) {
	switch {
	case thread.Failed():
		// The turn's own error says why, and this one only follows from it.
	case strings.HasPrefix(message, "Reconnecting"):
		thread.Retry(message)
	case thread.InTurn():
		thread.Warn(message)
	default:
		thread.Fail(message)
	}
}

func (r *execReader) readItem(thread *agentlog.Thread, item agentlog.Value, completed bool) {
	id := cmp.Or(item.Get("id").Str(), thread.NewID()) + r.suffix
	if tool, isCall := execTool(item); isCall {
		if !r.open[id] {
			thread.Call(id, tool)
		}
		r.open[id] = true
		if completed {
			delete(r.open, id)
			readExecResult(thread, id, item)
		}
		return
	}
	switch kind := item.Get("type"); {
	case !completed:
	case kind.Is("agent_message"):
		thread.Say(id, item.Get("text").Raw())
	case kind.Is("reasoning"):
		thread.Think(id)
	case kind.Is("error"):
		thread.Warn(item.Get("message").Str())
	}
}

func execTool(item agentlog.Value) (tool agentlog.Tool, isCall bool) {
	switch item.Get("type").Str() {
	case "command_execution":
		return command(unwrapShell(item.Get("command").Str()), agentlog.Value{}), true
	case "mcp_tool_call":
		tool = agentlog.Named(item.Get("tool").Str(), item.Get("arguments").Raw())
		tool.Server = item.Get("server").Str()
		return tool, true
	case "web_search":
		return agentlog.Tool{Name: "web_search", Input: oneField("query", item.Get("query").Str())}, true
	case "collab_tool_call":
		return agentlog.Named(item.Get("tool").Str(), oneField("prompt", item.Get("prompt").Str())), true
	case "file_change":
		var edits []agentlog.Edit
		for change := range item.Get("changes").All() {
			edits = append(edits, agentlog.Edit{Path: change.Get("path").Str(), Change: change.Get("kind").Str()})
		}
		if len(edits) > 0 {
			return agentlog.Edits(edits), true
		}
	}
	return tool, false
}

func readExecResult(thread *agentlog.Thread, call string, item agentlog.Value) {
	status := item.Get("status")
	outcome := outcomeOf(item)
	if status.Is("declined") {
		thread.Blocked(call, "declined") // Nobody is there to ask in such a run.
	}
	if item.Get("type").Is("web_search") && !status.Exists() {
		outcome = agentlog.Succeeded // It is printed only once it is done.
	}
	output := item.Get("aggregated_output").Or(item.Get("result").Get("content")).Or(item.Get("error").Get("message"))
	thread.Result("", call, output.Raw(), outcome)
}
