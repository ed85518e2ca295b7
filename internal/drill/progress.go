package drill

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"blaiseboard/internal/sys/textfile"
	"blaiseboard/model"
)

const progressVersion = 2

// Misses goes up for each exercise missed on a topic, and down for each got right.
type Misses = map[model.State]int

// Progress is what is kept between sittings.
type Progress struct {
	Version int `json:"version"`
	// Misses belongs to the sittings with no trainee's name, and TraineeMisses to each name, in lower case.
	Misses        Misses            `json:"misses"`
	TraineeMisses map[string]Misses `json:"trainee_misses,omitempty"`
	// Sittings holds the scores of each, without its single answers.
	Sittings []Results `json:"sittings"`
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
		return p, fmt.Errorf("not drill progress (%w): move it away to start again", err)
	}
	return p, nil
}

// MissesOf returns one trainee's misses, so that people who share a machine do not shape each other's drills.
func (p *Progress) MissesOf(trainee string) Misses {
	if p.Misses == nil {
		p.Misses = Misses{}
	}
	if trainee == "" {
		return p.Misses
	}
	if p.TraineeMisses == nil {
		p.TraineeMisses = map[string]Misses{}
	}
	name := strings.ToLower(trainee)
	if p.TraineeMisses[name] == nil {
		p.TraineeMisses[name] = Misses{}
	}
	return p.TraineeMisses[name]
}

// Add records a sitting, and updates the misses of its topics.
func (p *Progress) Add(r Results) {
	const mostMisses = 5
	p.Version = progressVersion
	misses := p.MissesOf(r.Trainee)
	for _, x := range exercisesIn(r.Answers) {
		if x.missed {
			misses[x.topic] = min(misses[x.topic]+1, mostMisses)
		} else {
			misses[x.topic] = max(misses[x.topic]-1, 0)
		}
	}
	r.Version, r.Answers, r.Notices = 0, nil, nil
	r.Shift, r.Practice = r.Shift.withoutDecisions(), r.Practice.withoutDecisions()
	p.Sittings = append(p.Sittings, r)
}

type markedExercise struct {
	topic  model.State
	missed bool
}

// exercisesIn groups answers. Those of one exercise stand together, and it counts as missed if any is wrong.
func exercisesIn(answers []Answer) []markedExercise {
	var exercises []markedExercise
	for len(answers) > 0 {
		first, n := answers[0], 1
		for n < len(answers) && answers[n].Kind == first.Kind && answers[n].Question != first.Question {
			n++
		}
		exercises = append(exercises, markedExercise{first.Topic, slices.ContainsFunc(answers[:n], func(a Answer) bool { return !a.Correct })})
		answers = answers[n:]
	}
	return exercises
}
