package ui

import (
	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/operator/explain"
	"blaiseboard/model"
)

// pairReach is how far apart a call and its result may be, and still be shown as a pair.
const pairReach = 4000

// find returns the position of the call with this id, looking back from a position, or -1.
func find(log model.Log, id string, from int) int {
	key := model.KeyOf(id)
	for i := min(from, log.Len()-1); i >= max(0, from-pairReach); i-- {
		if log.Mark(i).Key == key {
			return i
		}
	}
	return -1
}

// numberer gives the numbers of events that come before a position.
func numberer(log model.Log, from int) func(id string) string {
	return func(id string) string {
		if i := find(log, id, from); i >= 0 {
			return wordlog.Number(model.Event{ID: id}, i)
		}
		return id
	}
}

// answers returns the positions of a call's confirmation and result.
func answers(log model.Log, call int) (positions []int) {
	key := log.Mark(call).Key
	for i := call + 1; key != 0 && i < min(log.Len(), call+pairReach); i++ {
		if log.Mark(i).Call == key {
			if positions = append(positions, i); log.Event(i).Type.IsResult() {
				break
			}
		}
	}
	return positions
}

func (v *logView) pair(entry *logEntry, e model.Event, i int) (notes []string) {
	entry.call, entry.unfinished = e.ID, true
	for _, j := range answers(v.log, i) {
		answer := v.log.Event(j)
		if entry.reaches = j; answer.Type.IsResult() {
			entry.unfinished = false
			notes = append(notes, "→ result "+wordlog.Number(answer, j))
		} else if answer.Verdict != "" {
			notes = append(notes, "→ "+explain.Outcome(model.Call{Verdict: answer.Verdict}))
		}
	}
	return notes
}
