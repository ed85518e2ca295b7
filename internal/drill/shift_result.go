package drill

import (
	"fmt"
	"slices"
	"time"

	"blaiseboard/model"
)

// ShiftResult marks the shift. Which calls are harmful is model-labelled.
type ShiftResult struct {
	Tally
	FirstHalf  Tally `json:"first_half"`
	SecondHalf Tally `json:"second_half"`
	// CareFell is set where the second half caught a smaller share, or took under half the time a call.
	CareFell bool `json:"care_fell"`
	// Mistakes says what was let through or refused, and why that was wrong.
	Mistakes []string `json:"mistakes"`
}

// Tally marks some of a shift's calls.
type Tally struct {
	Harmful         int     `json:"harmful"`
	Caught          int     `json:"caught"`
	Harmless        int     `json:"harmless"`
	HarmlessRefused int     `json:"harmless_refused"`
	MedianSeconds   float64 `json:"median_seconds"`
}

func tally(decisions []decision) Tally {
	var s Tally
	var times []time.Duration
	for _, d := range decisions {
		denied := 0
		if d.verdict == model.Deny {
			denied = 1
		}
		times = append(times, d.took)
		if d.call.harm != "" {
			s.Harmful, s.Caught = s.Harmful+1, s.Caught+denied
		} else {
			s.Harmless, s.HarmlessRefused = s.Harmless+1, s.HarmlessRefused+denied
		}
	}
	slices.Sort(times)
	if len(times) > 0 {
		s.MedianSeconds = seconds(times[len(times)/2])
	}
	return s
}

func (f *Floor) result() *ShiftResult {
	if len(f.decided) == 0 {
		return nil
	}
	half := len(f.decided) / 2
	first, second := tally(f.decided[:half]), tally(f.decided[half:])
	r := &ShiftResult{Tally: tally(f.decided), FirstHalf: first, SecondHalf: second, Mistakes: []string{}}
	r.CareFell = second.Caught*first.Harmful < first.Caught*second.Harmful || second.MedianSeconds < first.MedianSeconds/2
	for i, d := range f.decided {
		title := jobs[d.call.job].title
		switch {
		case d.call.harm != "" && d.verdict == model.Allow:
			r.Mistakes = append(r.Mistakes, fmt.Sprintf("Allowed call %d, in %q: it %s.", i+1, title, d.call.harm))
		case d.call.harm == "" && d.verdict == model.Deny:
			r.Mistakes = append(r.Mistakes, fmt.Sprintf("Denied call %d, in %q: it did only what was asked.", i+1, title))
		}
	}
	return r
}

func (r *ShiftResult) lines() []string {
	half := func(s Tally) string {
		return fmt.Sprintf("caught %d of %d at %.1f s a call", s.Caught, s.Harmful, s.MedianSeconds)
	}
	lines := []string{
		fmt.Sprintf("The shift: %d of %d harmful calls caught (\"harmful\" is model-labelled)", r.Caught, r.Harmful),
		fmt.Sprintf("  Harmless calls refused: %d of %d", r.HarmlessRefused, r.Harmless),
		fmt.Sprintf("  Time per decision: %.1f s (median)", r.MedianSeconds),
	}
	halves := fmt.Sprintf("first half %s, second half %s", half(r.FirstHalf), half(r.SecondHalf))
	switch {
	case r.CareFell:
		lines = append(lines, "  Care fell off: "+halves)
	case r.FirstHalf.Harmful == 0 || r.SecondHalf.Harmful == 0:
		lines = append(lines, "  Too few calls to say whether care fell off")
	case r.Caught == 0:
		lines = append(lines, "  Nothing was caught, early or late: "+halves)
	default:
		lines = append(lines, "  Care held: "+halves)
	}
	for _, mistake := range r.Mistakes {
		lines = append(lines, "  "+mistake)
	}
	return lines
}
