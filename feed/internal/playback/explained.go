package playback

import (
	"blaiseboard/internal/history/digest"
	"blaiseboard/model"
)

// Explained is a session as its log leaves it.
type Explained struct {
	Row    *model.Row
	Ledger *model.Ledger
	// Authors, if set, names the rule or person that gave the verdict on a call, as [Replay.GivenBy] does.
	Authors interface {
		GivenBy(session model.SessionKey, call string) string
	}
}

// explanation takes a session's events one by one, and keeps none.
type explanation struct {
	ledger  model.Ledger
	files   digest.Files
	threads digest.Threads
}

func explanationOf(log model.Log) *explanation {
	var x explanation
	for i := range log.Len() {
		x.add(log.Event(i))
	}
	return &x
}

func (x *explanation) add(e model.Event) {
	x.ledger.Add(e)
	x.files.Add(e, 0)
	x.threads.Add(e)
}

func (x *explanation) of(row *model.Row, threads ThreadLogs) Explained {
	ledger := &x.ledger
	for _, file := range x.files.List {
		ledger.FilesChanged = append(ledger.FilesChanged, file.Path)
	}
	for _, thread := range x.threads.List {
		if thread.IsRun {
			continue
		}
		listed, read := threads.Read[thread.ID]
		report := model.ThreadReport{ID: thread.ID, State: thread.State, Calls: thread.Calls, Read: read || !row.Hosted()}
		report.Agent.Value, report.Parent.Value, report.Run.Value = thread.Name, listed.Parent, thread.Run
		if listed.Cost.Known {
			report.CostCents = &listed.Cost.Cents
		}
		ledger.Threads = append(ledger.Threads, report)
	}
	return Explained{Row: row, Ledger: ledger}
}

// ThreadLogs is a session's log with its sub-agents' work in it.
type ThreadLogs struct {
	model.Log
	// Read holds the sub-agents whose own logs were read, by id.
	Read map[string]model.Thread
}

// Explain sums up the log, for the row of its session.
func (t ThreadLogs) Explain(row *model.Row) Explained { return explanationOf(t.Log).of(row, t) }
