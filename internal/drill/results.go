package drill

import (
	"fmt"
	"slices"
	"strings"
)

// Results is what a trainer gets from one sitting.
type Results struct {
	// Seed is null unless the sitting can be repeated.
	Seed      *uint64      `json:"seed"`
	Completed bool         `json:"completed"`
	Predict   *Score       `json:"predict"`
	Questions *Score       `json:"questions"`
	Shift     *ShiftResult `json:"shift"`
	Answers   []Answer     `json:"answers,omitempty"`
}

// Score counts right answers.
type Score struct {
	Right int `json:"right"`
	Asked int `json:"asked"`
}

// Results marks what has been answered so far.
func (c *Course) Results() Results {
	score := func(kind Kind) *Score {
		var s Score
		for _, a := range c.Answers {
			if a.Kind != kind {
				continue
			}
			s.Asked++
			if a.Correct {
				s.Right++
			}
		}
		if s.Asked == 0 {
			return nil
		}
		return &s
	}
	questions := 0
	for _, x := range c.Exercises {
		questions += len(x.Questions)
	}
	r := Results{Predict: score(Predict), Questions: score(Questions), Answers: c.Answers, Completed: len(c.Answers) == questions}
	if c.Shift != nil {
		r.Shift, r.Completed = c.Shift.result(), r.Completed && c.Shift.Done()
	}
	return r
}

// Lines says the results in words.
func (r Results) Lines() []string {
	var lines, missed []string
	if s := r.Predict; s != nil {
		lines = append(lines, fmt.Sprintf("Predict the stop: %d of %d right", s.Right, s.Asked))
	}
	if s := r.Questions; s != nil {
		lines = append(lines, fmt.Sprintf("The four questions: %d of %d right", s.Right, s.Asked))
	}
	for _, a := range r.Answers {
		if !a.Correct && !slices.Contains(missed, a.Topic.Words()) {
			missed = append(missed, a.Topic.Words())
		}
	}
	if len(missed) > 0 {
		lines = append(lines, "  Missed on logs that end as: "+strings.Join(missed, ", "))
	}
	if r.Shift != nil {
		lines = append(lines, r.Shift.lines()...)
	}
	if len(lines) == 0 {
		return []string{"Nothing was answered."}
	}
	return lines
}
