package playback

import (
	"blaiseboard/internal/facts"
	"blaiseboard/model"
)

// Explained is a session as its log leaves it.
type Explained struct {
	Row    *model.Row
	Ledger *facts.Ledger
	// Authors, if set, names the rule or person that gave the verdict on a call, as [Replay.GivenBy] does.
	Authors interface {
		GivenBy(session model.SessionKey, call string) model.Author
	}
}

// explained adds what only the row and the list of threads know.
func explained(row *model.Row, ledger *facts.Ledger, listed map[string]model.Thread) Explained {
	ledger.Heed(&row.Summary)
	for _, thread := range ledger.Threads.List {
		if thread.IsRun {
			continue
		}
		object, read := listed[thread.ID]
		report := facts.ThreadReport{ID: thread.ID, State: thread.State, Calls: thread.Calls, Read: read || !row.Can(model.ServeThreadLogs)}
		report.Agent.Value, report.Parent.Value, report.Run.Value = thread.Name, object.Parent, thread.Run
		if object.Cost.Known {
			report.CostCents = &object.Cost.Cents
		}
		ledger.SubAgents = append(ledger.SubAgents, report)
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
func (t ThreadLogs) Explain(row *model.Row) Explained {
	return explained(row, facts.LedgerOf(t.Log), t.Read)
}
