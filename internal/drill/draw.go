package drill

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"blaiseboard/model"
)

// fewestDrawn is how many exercises are drawn even from logs that are too alike.
const fewestDrawn = 8

// candidate is a moment of a lesson that may become an exercise.
type candidate struct {
	stop
	lesson int
	sum    *model.Summary
	// answer is the right one, in words. Of the candidates with one answer, those with the lowest lot (a random number) are
	// drawn.
	answer string
	lot    float64
}

// pool draws exercises so that no answer is right much more than a third of the time.
// It keeps only the candidates that could be drawn, so its size does not grow with the logs.
type pool struct {
	size   int
	random *rand.Rand
	// byAnswer is in the order in which the answers first came, as a map's order would differ between runs.
	byAnswer [][]candidate
	offered  int
}

// offer calls summary only for a candidate that it keeps.
func (p *pool) offer(c candidate, summary func() model.Summary) {
	p.offered++
	c.lot = p.random.Float64()
	if c.wanted {
		c.lot = -1 / float64(p.offered) // Ahead of the others, and in their own order.
	}
	group := slices.IndexFunc(p.byAnswer, func(kept []candidate) bool { return kept[0].answer == c.answer })
	var kept []candidate
	if group >= 0 {
		kept = p.byAnswer[group]
	}
	place, _ := slices.BinarySearchFunc(kept, c, func(a, b candidate) int { return cmp.Compare(a.lot, b.lot) })
	if place >= p.size {
		return
	}
	c.sum = new(summary())
	kept = slices.Insert(kept, place, c)
	if group < 0 {
		p.byAnswer = append(p.byAnswer, kept)
		return
	}
	p.byAnswer[group] = kept[:min(len(kept), p.size)]
}

// mostWithOneAnswer is about a third of n.
func mostWithOneAnswer(n int) int { return max(1, (n+1)/3) }

// fairSize is the most exercises that can be drawn with no answer right too often, but never too few to be a drill.
func (p *pool) fairSize() int {
	n := min(p.size, p.offered)
	for ; n > fewestDrawn; n-- {
		usable := 0
		for _, kept := range p.byAnswer {
			for rank, c := range kept {
				if c.wanted || rank < mostWithOneAnswer(n) {
					usable++
				}
			}
		}
		if usable >= n {
			break
		}
	}
	return n
}

// draw takes a candidate for each answer in turn, and prefers the topics that were missed. The result is in the logs'
// order.
func (p *pool) draw(misses map[model.State]int) []candidate {
	const missWeight = 3
	n := p.fairSize()
	var all []candidate
	for _, kept := range p.byAnswer {
		for rank, c := range kept {
			turn := (float64(rank) + p.random.ExpFloat64()) / float64(1+missWeight*max(0, misses[c.state]))
			switch {
			case c.wanted:
			case rank < mostWithOneAnswer(n):
				c.lot = turn / (1 + turn) // Below 1, so ahead of every candidate that is one too many for its answer.
			default:
				c.lot += float64(rank)
			}
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b candidate) int { return cmp.Compare(a.lot, b.lot) })
	drawn := all[:n]
	slices.SortFunc(drawn, func(a, b candidate) int { return cmp.Or(a.lesson-b.lesson, a.at-b.at) })
	return drawn
}

// tooAlike says how the logs fell short of a fair draw, or "". What names the things that were drawn.
func (p *pool) tooAlike(drawn []candidate, what string) string {
	const fewestToJudge = 3
	counts, commonest := map[string]int{}, ""
	for _, c := range drawn {
		counts[c.answer]++
		if counts[c.answer] > counts[commonest] {
			commonest = c.answer
		}
	}
	switch {
	case len(drawn) >= fewestToJudge && counts[commonest] > mostWithOneAnswer(len(drawn)):
		return fmt.Sprintf("These logs are too alike for a fair score: %q is the answer for %d of the %d %s drawn.", commonest, counts[commonest], len(drawn), what)
	case len(drawn) < min(p.size, p.offered):
		return fmt.Sprintf("Only %d of the %d %s are drawn: with more, one answer would be right too often.", len(drawn), p.offered, what)
	}
	return ""
}
