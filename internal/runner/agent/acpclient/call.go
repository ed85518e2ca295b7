package acpclient

import (
	"cmp"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/runner/agent/acpcall"
	"blaiseboard/internal/runner/agent/quirks"
)

// phase is how far a call has got in the log.
type phase int

const (
	// unlogged is a call that may yet ask, and so has no agent.tool_use.
	unlogged phase = iota
	waiting
	allowed
	denied
	runningUnasked
	// inBackground is a call that runs on, whether or not its turn does.
	inBackground
	finished
)

// toolCall is a call as its updates have described it so far.
type toolCall struct {
	id    string
	phase phase
	said  acpcall.Said
	// status is the newest that the agent gave.
	status string
	output acpcall.Output
	// event is the id that it was logged under, and announcement the id of the event that announced it.
	event, announcement string
	// announcedInput is set once an announcement has had the call's rawInput.
	announcedInput bool
	// silence fires when the call has been unlogged for too long.
	silence *time.Timer
	// request is the permission request that is open, while the call waits.
	request *permissionRequest
	// approvedInput is the rawInput that the operator allowed.
	approvedInput gjson.Result
	// thread is the sub-agent's that made the call, and started that of the sub-agent that it started.
	thread, started string
}

func isOver(status string) bool {
	return status == "completed" || status == "failed" || status == "cancelled"
}

func (call *toolCall) runs() bool { return call.phase == allowed || call.phase == runningUnasked }

// record notes an update. Until a call runs, its content says what it will do. From then on it is its output.
func (call *toolCall) record(update gjson.Result, known quirks.Calls) {
	call.status = cmp.Or(update.Get("status").Str, call.status)
	call.output.Add(update, known)
	mayYetAsk := call.phase == unlogged || call.phase == waiting
	if mayYetAsk && !isOver(call.status) {
		call.said.Add(acpcall.FromUpdate, update)
		return
	}
	call.output.AddContent(update)
	withoutOutput := update.Get(`{name,kind,title,rawInput,locations,"content":content.#(type=="diff")#}`)
	call.said.Add(acpcall.FromUpdate, withoutOutput)
}

// forget marks a call as finished, and lets go of its input.
func (call *toolCall) forget() {
	if call.silence != nil {
		call.silence.Stop()
	}
	*call = toolCall{id: call.id, phase: finished}
}
