package playback

import (
	"fmt"
	"testing"
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// inMidTurn writes a log of Claude Code that ends with a request.
func inMidTurn(t *testing.T, id string, at time.Time) string {
	const record = `{"type":"user","sessionId":%q,"uuid":"%[1]s-1","parentUuid":null,"timestamp":%q,"message":{"role":"user","content":"Tidy up"}}` + "\n"
	return testkit.Write(t, id+".jsonl", fmt.Sprintf(record, id, at.UTC().Format(time.RFC3339)))
}

func TestALogThatStoppedInMidTurnLongAgoIsNotRunning(t *testing.T) {
	now := time.Now()
	files := Files{Now: now, Paths: []string{inMidTurn(t, "old", now.AddDate(0, 0, -7*18)), inMidTurn(t, "new", now)}}
	explained, err := files.Explain()
	testkit.Must(t, err)
	testkit.Equal(t, fmt.Sprint(explained[0].Row.State, ": ", explained[0].Row.Reason, "; ", explained[1].Row.State), "unknown: its log stops in mid-turn; running")

	replay, err := files.Replay()
	testkit.Must(t, err)
	defer replay.Close()
	var old *model.Row
	at := func(moment int) model.State {
		replay.Seek(moment)
		for _, row := range replay.Update().Rows {
			if row.ID == "old" {
				old = row
			}
		}
		return old.State
	}
	itsOwnEnd := 0
	for replay.Time(itsOwnEnd + 1).Before(now.Add(-time.Hour)) {
		itsOwnEnd++
	}
	testkit.Equal(t, []model.State{at(itsOwnEnd), at(replay.Len()), at(itsOwnEnd), at(replay.Len())}, []model.State{model.Running, model.Unknown, model.Running, model.Unknown})
	testkit.Equal(t, len(inbox.Items(nil, old, now, 0)), 0)
}
