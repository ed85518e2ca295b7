package drill

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"blaiseboard/model"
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
			if s.Asked++; a.Correct {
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

const progressVersion = 1

// Progress is what is kept between sittings.
type Progress struct {
	Version int `json:"version"`
	// Misses goes up for each exercise missed on a topic, and down for each got right.
	Misses   map[model.State]int `json:"misses"`
	Sittings []Sitting           `json:"sittings"`
}

// Sitting is the scores of one sitting.
type Sitting struct {
	At time.Time `json:"at"`
	Results
}

// ParseProgress reads stored progress.
func ParseProgress(data []byte) (Progress, error) {
	var p Progress
	if err := json.Unmarshal(data, &p); err != nil {
		return p, fmt.Errorf("not drill progress (%w): move it away to start afresh", err)
	}
	if p.Version > progressVersion {
		return p, fmt.Errorf("progress of version %d: upgrade blaiseboard to use it", p.Version)
	}
	return p, nil
}

// Add takes in a sitting.
func (p *Progress) Add(r Results, at time.Time) {
	const mostMisses = 5
	if p.Version = progressVersion; p.Misses == nil {
		p.Misses = map[model.State]int{}
	}
	for rest := r.Answers; len(rest) > 0; {
		first, n := rest[0], 1
		for n < len(rest) && rest[n].Kind == first.Kind && rest[n].Question != first.Question {
			n++
		}
		if slices.ContainsFunc(rest[:n], func(a Answer) bool { return !a.Correct }) {
			p.Misses[first.Topic] = min(p.Misses[first.Topic]+1, mostMisses)
		} else {
			p.Misses[first.Topic] = max(p.Misses[first.Topic]-1, 0)
		}
		rest = rest[n:]
	}
	r.Answers = nil
	p.Sittings = append(p.Sittings, Sitting{at, r})
}
