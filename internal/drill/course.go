package drill

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"blaiseboard/model"
)

// Plan says what a course holds.
type Plan struct {
	// Lessons come easiest first.
	Lessons []Lesson
	// Counts gives the number of exercises of each kind, and of calls in the shift.
	Counts map[Kind]int
	// Misses makes the topics that were missed come up more often.
	Misses map[model.State]int
	Seed   uint64
}

// Course is one sitting: exercises, then perhaps a shift, and the results so far.
type Course struct {
	Exercises []Exercise
	Shift     *Floor
	Answers   []Answer
}

// Answer is one marked question.
type Answer struct {
	Kind     Kind        `json:"kind"`
	Log      string      `json:"log"`
	Topic    model.State `json:"topic"`
	Question string      `json:"question"`
	Chosen   []string    `json:"chosen"`
	Right    []string    `json:"right"`
	Correct  bool        `json:"correct"`
	Seconds  float64     `json:"seconds"`
}

// NewCourse picks the exercises. The same plan gives the same course.
func NewCourse(plan Plan) (*Course, error) {
	random := rand.New(rand.NewPCG(plan.Seed, 1))
	var predictions, questions []Exercise
	for _, lesson := range plan.Lessons {
		if plan.Counts[Predict] > 0 {
			if x, ok := predict(lesson); ok {
				predictions = append(predictions, x)
			}
		}
		if plan.Counts[Questions] > 0 && lesson.Log.Len() > 0 {
			questions = append(questions, fourQuestions(lesson, random))
		}
	}
	c := &Course{Exercises: append(plan.pick(predictions, Predict, random), plan.pick(questions, Questions, random)...)}
	if calls := plan.Counts[Shift]; calls > 0 {
		c.Shift = newFloor(calls, random)
	}
	if len(c.Exercises) == 0 && c.Shift == nil {
		return nil, errors.New("no log here ends in a stop with a reason, so there is nothing to predict")
	}
	return c, nil
}

// pick draws by weight, and keeps the order from easy to hard.
func (p Plan) pick(all []Exercise, kind Kind, random *rand.Rand) []Exercise {
	const missWeight = 3
	order, draw := make([]int, len(all)), make([]float64, len(all))
	for i, x := range all {
		order[i], draw[i] = i, random.ExpFloat64()/float64(1+missWeight*max(0, p.Misses[x.Topic]))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(draw[a], draw[b]) })
	order = order[:min(len(order), p.Counts[kind])]
	slices.Sort(order)
	picked := make([]Exercise, len(order))
	for i, j := range order {
		picked[i] = all[j]
	}
	return picked
}

// Mark records the answer to a question, and reports whether it was right.
func (c *Course) Mark(x Exercise, q Question, chosen []int, took time.Duration) bool {
	correct := q.Correct(chosen)
	c.Answers = append(c.Answers, Answer{
		Kind: x.Kind, Log: x.Title, Topic: x.Topic, Question: q.Name,
		Chosen: q.Words(chosen), Right: q.Words(q.Right), Correct: correct, Seconds: seconds(took),
	})
	return correct
}

func seconds(d time.Duration) float64 { return math.Round(d.Seconds()*10) / 10 }
