package drill

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"blaiseboard/internal/sys/textfile"
	"blaiseboard/model"
)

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
	text, err := textfile.Decode(data)
	if err == nil {
		err = json.Unmarshal(text, &p)
	}
	if p.Version > progressVersion {
		return p, fmt.Errorf("progress of version %d: upgrade blaiseboard to use it", p.Version)
	}
	if err == nil && p.Version < 1 {
		err = errors.New("it has no version")
	}
	if err != nil {
		return p, fmt.Errorf("not drill progress (%w): move it away to start afresh", err)
	}
	return p, nil
}

// Add records a sitting, and updates the misses of its topics.
func (p *Progress) Add(r Results, at time.Time) {
	const mostMisses = 5
	p.Version = progressVersion
	if p.Misses == nil {
		p.Misses = map[model.State]int{}
	}
	// The answers of one exercise stand together, and it counts as missed if any is wrong.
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
