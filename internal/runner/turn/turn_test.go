package turn

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

var cuts = map[string]Cut{"cap": AtCap, "interrupt": Interrupt, "end": SessionEnd}

func play(t *testing.T, turn *Turn, line string) []Effect {
	t.Helper()
	words := strings.Fields(line)
	verb, rest := words[0], words[1:]
	switch verb {
	case "start":
		return turn.Start()
	case "follow":
		return turn.Follow()
	case "hand", "hand-without-agent":
		return turn.HandOver(verb == "hand")
	case "ask":
		return turn.Ask(rest...)
	case "answer":
		return turn.Answer(rest[0])
	case "withdraw":
		return turn.Withdraw(rest[0])
	case "stop":
		return turn.Stop(cuts[rest[0]])
	case "fail":
		return turn.Fail(errors.New(rest[0]))
	case "return", "return-for-good":
		return turn.Return(Result{Stop: Stop(rest[0]), Err: errors.New(rest[0])}, verb == "return")
	}
	t.Fatalf("unknown step %q", line)
	return nil
}

func inWords(effects []Effect) string {
	var all []string
	for _, effect := range effects {
		text := strings.TrimSpace(string(effect.Do) + " " + strings.Join(effect.Calls, " ") + string(effect.Ending.How))
		if effect.Ending.Err != nil {
			text += ": " + effect.Ending.Err.Error()
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

func TestTheScripts(t *testing.T) {
	scripts := strings.Split(testkit.Read(t, "testdata/scripts.txt"), "\n== ")[1:]
	if len(scripts) == 0 {
		t.Fatal("no script was found")
	}
	for _, script := range scripts {
		name, steps, _ := strings.Cut(strings.TrimSpace(script), "\n")
		t.Run(name, func(t *testing.T) {
			var turn Turn
			for line := range strings.Lines(steps) {
				step, want, _ := strings.Cut(line, "=>")
				if got := inWords(play(t, &turn, step)); got != strings.TrimSpace(want) {
					t.Fatalf("%s gave %q", line, got)
				}
			}
			testkit.Equal(t, turn.IsOpen(), false)
		})
	}
}

func TestInAnyOrderEachCallEndsOnceAndOnlyWholeWorkIsFinished(t *testing.T) {
	steps := []string{
		"start", "follow", "hand", "hand", "hand-without-agent", "ask", "ask", "answer", "withdraw", "stop cap", "stop interrupt", "stop end",
		"fail hook", "return done", "return-for-good done", "return declined", "return cancelled", "return broke", "return found-dead",
	}
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var turn Turn
		waiting := map[string]bool{}
		calls := "c"
		var open, spoiled bool
		for range 60 {
			step := steps[random.IntN(len(steps))]
			switch step {
			case "ask":
				calls += "c"
				step += " " + calls
			case "answer", "withdraw":
				step += " " + calls[random.IntN(len(calls)):]
			case "stop interrupt", "stop end", "fail hook":
				spoiled = open
			}
			for _, effect := range play(t, &turn, step) {
				for _, call := range effect.Calls {
					if waiting[call] == (effect.Do == Await || effect.Do == Refuse) {
						t.Fatalf("seed %d: %s of %s, with these waiting: %v", seed, effect.Do, call, waiting)
					}
					delete(waiting, call)
					if effect.Do == Await {
						waiting[call] = true
					}
				}
				switch {
				case effect.Do == Open && open, effect.Do != Open && effect.Do != Refuse && !open:
					t.Fatalf("seed %d: %s with the turn open: %v", seed, effect.Do, open)
				case spoiled && (effect.Do == Prompt || effect.Do == Deliver || effect.Do == Await):
					t.Fatalf("seed %d: %s after a cut", seed, effect.Do)
				case effect.Ending.How == Finished && (spoiled || !strings.HasSuffix(step, " done")):
					t.Fatalf("seed %d: finished by %q", seed, step)
				case effect.Do == Close && (len(waiting) > 0 || (effect.Ending.How == Failed) != (effect.Ending.Err != nil)):
					t.Fatalf("seed %d: closed as %+v, with these waiting: %v", seed, effect.Ending, waiting)
				case effect.Do == Open || effect.Do == Close:
					open, spoiled = effect.Do == Open, false
				}
			}
		}
	}
}

func TestTheIdleEventsReason(t *testing.T) {
	const end, capped, failed, refusal = model.StopEndTurn, model.StopBudgetReached, model.StopRetriesExhausted, model.StopRefusal
	// Each row is under the cap, at it, and at it with a message queued.
	for how, want := range map[How][3]model.StopReason{
		Finished: {end, capped, capped}, Interrupted: {end, end, capped}, Failed: {failed, failed, capped},
		Refused: {refusal, refusal, capped}, Suspended: {capped, capped, capped},
	} {
		ending := Ending{How: how, Reason: refusal}
		testkit.Equal(t, [3]model.StopReason{ending.StopReason(false, true), ending.StopReason(true, false), ending.StopReason(true, true)}, want)
	}
}
