// Package evidence finds, in a session's log, what helps a person to decide on a call.
// It gives facts, and never a judgement.
package evidence

import (
	"cmp"
	"context"
	"slices"
	"time"

	"blaiseboard/internal/text/shellparse"
	"blaiseboard/internal/text/toolinput"
	"blaiseboard/model"
)

// reach is how many of a log's newest events are searched for a like call. A script's changes are sought in all of them.
const reach = 20_000

// Evidence is what the log says about one call.
type Evidence struct {
	// Said is the agent's last message before the call, in the same turn and thread.
	// CallsSince counts the calls that it made between the two.
	Said       string
	CallsSince int
	// Hosts and Paths are what a command names. See [shellparse.Facts].
	Hosts, Paths []string
	// Changes holds what the session did to the files that the command runs, oldest first.
	Changes []Change
	// OlderChanges counts those that it leaves out.
	OlderChanges int
	// Nearest is nil where no similar call has had a verdict.
	Nearest *Answered
}

// answer is what became of an earlier call.
type answer struct {
	verdict     model.Verdict
	at          time.Time
	ran, failed bool
}

// Gather reads a log from its end. So it also finds a file that was changed while the call waited.
func Gather(ctx context.Context, log model.Log, call model.Call, shape toolinput.Shape) Evidence {
	var facts shellparse.Facts
	if script, err := shellparse.Parse(shape.Command); err == nil {
		facts = script.Facts(shape.Others.Text("cwd", "workdir"))
	}
	found := Evidence{Hosts: facts.Hosts, Paths: facts.Outside}
	files, nearest := changeFinder{wanted: facts.Runs}, newNearestFinder(call, shape)
	answers, reachedCall := map[string]answer{}, false
	for at := log.Len() - 1; at >= 0 && ctx.Err() == nil; at-- {
		near := at >= log.Len()-reach
		if !near && reachedCall && len(facts.Runs) == 0 {
			break
		}
		if log.Mark(at).Bookkeeping {
			continue
		}
		switch e := log.Event(at); {
		case e.Call != "":
			answers[e.Call] = answers[e.Call].with(e)
		case !e.Type.IsCall():
		case e.ID == call.ID:
			found.Said, found.CallsSince = saidBefore(log, at)
			reachedCall = true
		default:
			files.consider(e, answers[e.ID])
			if near {
				nearest.consider(e, answers[e.ID])
			}
			delete(answers, e.ID)
		}
	}
	found.Changes, found.OlderChanges, found.Nearest = files.changes, files.older, nearest.best
	slices.Reverse(found.Changes)
	return found
}

// with adds an earlier event. Of two verdicts the first counted.
func (a answer) with(e model.Event) answer {
	if e.Type.IsResult() {
		a.ran, a.failed = true, e.Field("is_error") == "true"
		return a
	}
	a.verdict, a.at = cmp.Or(e.Verdict, a.verdict), e.At
	return a
}

func saidBefore(log model.Log, call int) (said string, callsSince int) {
	thread := log.Event(call).Thread
	for at := call - 1; at >= max(0, call-reach); at-- {
		switch e := log.Event(at); {
		case e.Type == model.UserMessage:
			return "", 0
		case e.Thread != thread:
		case e.Type == model.AgentMessage:
			return e.Text(), callsSince
		case e.Type.IsCall():
			callsSince++
		}
	}
	return "", 0
}
