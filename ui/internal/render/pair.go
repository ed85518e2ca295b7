package render

import (
	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/model"
)

// pairReach is how far apart a call and its result may be, and still be shown as a pair.
const pairReach = 4000

// FindEvent returns the position of the event with this id, looking back from a position, or -1.
func FindEvent(log model.Log, id string, from int) int {
	key := model.KeyOf(id)
	for i := min(from, log.Len()-1); i >= max(0, from-pairReach); i-- {
		if log.Mark(i).Key == key {
			return i
		}
	}
	return -1
}

// Numberer gives the numbers of events that come before a position.
func Numberer(log model.Log, from int) func(id string) string {
	return func(id string) string {
		at := FindEvent(log, id, from)
		if at < 0 {
			return id
		}
		return wordlog.Number(model.Event{ID: id}, at)
	}
}

// Answers returns the positions of the events that speak of the call at a position, such as its verdict and its result.
func Answers(log model.Log, call int) (positions []int) {
	key := log.Mark(call).Key
	for i := call + 1; key != 0 && i < min(log.Len(), call+pairReach); i++ {
		if log.Mark(i).Call == key {
			positions = append(positions, i)
		}
	}
	return positions
}
