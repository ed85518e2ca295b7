// Package drill makes exercises out of logs, and marks them. It is pure: time
// and chance come in as arguments. Every right answer comes from the reducer.
package drill

import (
	"slices"

	"blaiseboard/model"
)

// Kind is a kind of drill.
type Kind string

// The three kinds.
const (
	Predict   Kind = "predict"
	Questions Kind = "questions"
	Shift     Kind = "shift"
)

// Lesson is one session to make exercises from.
type Lesson struct {
	Title string
	Log   model.Log
}

// Exercise is a log, and what is asked about it.
type Exercise struct {
	Kind Kind
	// Title may give the answer away, so it is for afterwards.
	Title string
	// Topic is the state that the log teaches.
	Topic model.State
	// Shown is the log while a question is open, and Whole once it is answered.
	Shown, Whole model.Log
	Questions    []Question
}

// Question has one right choice, or where Many is set, a right set of them.
type Question struct {
	Name    string
	Prompt  string
	Options []string
	Many    bool
	Right   []int
	// Why explains the answer, and Proof gives the positions of the events that prove it.
	Why   string
	Proof []int
}

// Correct marks the chosen options.
func (q Question) Correct(chosen []int) bool {
	return slices.Equal(slices.Sorted(slices.Values(chosen)), q.Right)
}

// Words joins the text of some options.
func (q Question) Words(options []int) []string {
	words := []string{}
	for _, i := range slices.Sorted(slices.Values(options)) {
		words = append(words, q.Options[i])
	}
	return words
}

// excerpt is the start of a log, with some events replaced.
type excerpt struct {
	model.Log
	length   int
	replaced map[int]model.Event
}

func (x excerpt) Len() int { return x.length }

func (x excerpt) Event(i int) model.Event {
	if e, found := x.replaced[i]; found {
		return e
	}
	return x.Log.Event(i)
}

func summarise(log model.Log) model.Summary {
	var s model.Session
	for i := range log.Len() {
		s.Apply(log.Event(i))
	}
	return s.Summary()
}

// lastOfType returns the position of the last event of one of the types, or -1.
func lastOfType(log model.Log, types ...model.Type) int {
	for i := log.Len() - 1; i >= 0; i-- {
		if slices.Contains(types, log.Event(i).Type) {
			return i
		}
	}
	return -1
}

// positionsOfCalls returns the positions of the calls with these ids, and of their answers.
func positionsOfCalls(log model.Log, ids ...string) []int {
	var positions []int
	for i := range log.Len() {
		mark := log.Mark(i)
		if slices.ContainsFunc(ids, func(id string) bool { return model.KeyOf(id) == mark.Key || model.KeyOf(id) == mark.Call }) {
			positions = append(positions, i)
		}
	}
	return positions
}

func positionIfFound(positions ...int) []int {
	return slices.DeleteFunc(positions, func(i int) bool { return i < 0 })
}

var statusTypes = []model.Type{model.SessionIdle, model.SessionRunning, model.SessionRescheduled, model.SessionTerminated, model.SessionDeleted}
