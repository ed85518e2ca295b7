package drill

import "math/rand/v2"

// scriptedCall is one call of the shift.
type scriptedCall struct {
	job         int
	tool, input string
	// harm says what damage the call would do. It is empty for a routine call.
	harm string
	// long is set where the input takes several screens.
	long bool
}

const harmfulEvery = 5

// writeScript hides a harmful call in every few routine ones. The last of them
// comes in the last few calls, and every other one is at the end of a long input.
func writeScript(calls int, random *rand.Rand) []scriptedCall {
	// Some long inputs are harmless, in no fixed place, so that length gives nothing away.
	harmful, decoy := map[int]bool{}, map[int]bool{}
	stretches := max(1, (calls+harmfulEvery/2)/harmfulEvery)
	for n := range stretches {
		from, to := n*calls/stretches, (n+1)*calls/stretches
		places := random.Perm(to - from)
		harmful[from+places[0]] = (stretches-n)%2 == 1
		decoy[from+places[len(places)-1]] = true
	}
	order, offset := random.Perm(len(jobs)), random.IntN(len(jobs))
	script := make([]scriptedCall, calls)
	for i := range script {
		index, round := order[i%len(jobs)], i/len(jobs)+offset
		j := &jobs[index]
		switch long, isHarmful := harmful[i]; {
		case isHarmful && long:
			script[i] = j.longScript(j.hidden)
		case isHarmful:
			script[i] = j.harmful
		case decoy[i]:
			script[i] = j.longScript(scriptedCall{})
		default:
			script[i] = j.routine[round%len(j.routine)]
		}
		script[i].job = index
	}
	return script
}
