package guard_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/ui/internal/guard"
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func at(ms int) time.Time { return start.Add(time.Duration(ms) * time.Millisecond) }

// holding returns a guard that was shown at 0 ms, and took an answer at 500.
func holding(t *testing.T) (*guard.Guard, guard.Ticket) {
	var g guard.Guard
	g.Shown(at(0))
	ticket, held := g.Hold(at(500))
	testkit.Equal(t, held && g.Holding(), true)
	return &g, ticket
}

func TestTheWaitRunsOnlyWhileTheQuestionIsOnScreen(t *testing.T) {
	var g guard.Guard
	g.Restart(at(0))
	g.NotBefore(at(100))
	testkit.Equal(t, g.Open(at(9000)), false)

	g.Shown(at(1000))
	g.Shown(at(1400))
	testkit.Equal(t, []bool{g.Open(at(1499)), g.Open(at(1500))}, []bool{false, true})

	g.Hidden()
	testkit.Equal(t, g.Open(at(9000)), false)
	g.Shown(at(2000))
	g.NotBefore(at(2100))
	testkit.Equal(t, g.OpensAt(), at(2500))
	g.NotBefore(at(2600))
	testkit.Equal(t, g.OpensAt(), at(2600))
}

func TestAnEarlyAnswerIsRefusedAndRestartsTheWait(t *testing.T) {
	var g guard.Guard
	g.Shown(at(0))
	ticket, held := g.Hold(at(499))
	testkit.Equal(t, held || g.Holding() || g.Redeem(ticket), false)
	testkit.Equal(t, g.OpensAt(), at(999))
}

func TestAHeldAnswerCountsOnce(t *testing.T) {
	g, ticket := holding(t)
	testkit.Equal(t, []bool{g.Redeem(ticket), g.Holding(), g.Redeem(ticket)}, []bool{true, false, false})
	testkit.Equal(t, g.CancelBurst(at(600)), false)
	testkit.Equal(t, g.Open(at(600)), true)
}

func TestAHeldAnswerIsDroppedByWhateverComesBetween(t *testing.T) {
	for name, between := range map[string]func(*guard.Guard){
		"the question is hidden": (*guard.Guard).Hidden,
		"a key is ignored":       func(g *guard.Guard) { g.Restart(at(600)) },
		"a key follows":          func(g *guard.Guard) { testkit.Equal(t, g.CancelBurst(at(600)), true) },
	} {
		g, dropped := holding(t)
		between(g)
		g.Shown(at(600))
		if g.Holding() || g.Redeem(dropped) || g.Open(at(1099)) {
			t.Errorf("%s: the answer stands, or the wait has not begun again", name)
		}
		next, _ := g.Hold(at(1100))
		if g.Redeem(dropped) || !g.Redeem(next) {
			t.Errorf("%s: the old ticket and the next answer are mixed up", name)
		}
	}
}

func TestTextIsSeenOnceItHasStayedAndTheTurnThatDrewItDoesNotCount(t *testing.T) {
	var r guard.Reading
	testkit.Equal(t, r.Show(at(0), 0, 10), at(1))
	testkit.Equal(t, r.Show(at(900), 0, 10), at(950))
	testkit.Equal(t, r.Show(at(949), 0, 10), at(950))
	testkit.Equal(t, r.Unseen(0, 30), 30)
	testkit.Equal(t, r.Show(at(950), 0, 10), time.Time{})
	testkit.Equal(t, r.Unseen(5, 30), 20)
}

// The judge keeps, for each byte, since when it has been in the view with no break.
func TestAByteIsSeenExactlyWhenItHasStayedInTheView(t *testing.T) {
	const length = 30
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var r guard.Reading
		var inView, seen [length]bool
		var since [length]time.Time
		now, from, to := start, 0, 0
		for range 40 {
			now = now.Add(time.Duration(random.IntN(4)) * 10 * time.Millisecond)
			if random.IntN(2) == 0 {
				from = random.IntN(length)
				to = min(length, from+random.IntN(10))
			}
			r.Show(now, from, to)
			unseen := 0
			for b := range length {
				if inView[b] && since[b].IsZero() {
					since[b] = now
				}
				seen[b] = seen[b] || inView[b] && now.Sub(since[b]) >= guard.Dwell
				inView[b] = from <= b && b < to
				if !inView[b] {
					since[b] = time.Time{}
				}
				if seen[b] != (r.Unseen(b, b+1) == 0) {
					t.Fatalf("seed %d: byte %d is seen: %v, and the reading says otherwise", seed, b, seen[b])
				}
				if !seen[b] {
					unseen++
				}
			}
			testkit.Equal(t, r.Unseen(0, length), unseen)
		}
	}
}

func TestAKeyIsAloneInARunOrStray(t *testing.T) {
	const character, control, outside, inField = guard.Character, guard.Control, false, true
	var typing guard.Typing
	for _, key := range []struct {
		what         string
		ms           int
		stroke       guard.Stroke
		inField      bool
		inRun, stray bool
	}{
		{"an arrow", 0, control, outside, false, false},
		{"an arrow starts no run", 100, character, outside, false, false},
		{"an arrow continues one", 499, control, outside, true, false},
		{"and prolongs it", 898, character, outside, true, true},
		{"a field that prose opened stays stray", 2000, character, inField, false, true},
		{"a lone key opens a field", 3000, character, outside, false, false},
		{"whose first key comes after a pause", 3400, character, inField, false, false},
		{"and the rest may run", 3500, character, inField, true, false},
		{"another lone key opens a field", 5000, character, outside, false, false},
		{"as the first letter of a word", 5100, character, inField, true, true},
		{"an arrow clears nothing", 6000, control, outside, false, true},
		{"a third lone key", 7000, character, outside, false, false},
		{"an arrow opens no field", 7100, control, outside, true, false},
		{"so what follows is not stray", 7200, character, inField, true, false},
	} {
		typing.Press(at(key.ms), key.stroke, key.inField)
		if typing.InRun != key.inRun || typing.Stray != key.stray {
			t.Errorf("%s: in a run %v, stray %v", key.what, typing.InRun, typing.Stray)
		}
	}
	testkit.Equal(t, typing.QuietAt(), at(7600))
}
