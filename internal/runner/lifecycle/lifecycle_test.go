package lifecycle

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"blaiseboard/model"
)

// play runs the words of a script on two plugs, and returns the hooks that ran.
// A hook named in failing fails, and "crash" comes after one more step.
func play(script, failing string) string {
	var s State
	var ran []string
	step := func() {
		st := s.Step()
		name := fmt.Sprintf("%s%d", st.Hook, st.Plug)
		s = s.After(name != failing)
		switch st.Hook {
		case Pause:
			name += fmt.Sprintf("(%v)", st.MayResume)
		case Teardown:
			name += fmt.Sprintf("(%s)", st.Reason)
		}
		ran = append(ran, name)
	}
	wants := map[string]Wants{"message": {Run: true}, "pause": {Pause: true}, "end": {End: Closed}, "expire": {End: Idle}, "retry": {End: Closed, Retry: true}}
	for _, word := range strings.Fields(script) {
		word, crashes := strings.CutSuffix(word, "+crash")
		switch word {
		case "stop0":
			s = s.Stop(0, true)
		case "lose0", "lose1":
			s = s.Lose(int(word[4]-'0'), true)
		case "remove0":
			s = s.Lose(0, false)
		}
		if s = s.Begin(wants[word], 2); crashes && s.Moving() {
			step()
		}
		if crashes {
			s = s.Recover()
		}
		for s.Moving() {
			step()
		}
	}
	return strings.Join(append(ran, "=> "+string(s.Phase)), " ")
}

func TestTheContractsTable(t *testing.T) {
	const started, paused = "start0 start1 ", "pause1(true) pause0(true) "
	for _, tc := range []struct{ script, failing, want string }{
		{"message message", "", started + "=> active"},
		{"pause end", "", "=> "},
		{"message pause pause message", "", started + paused + "resume0 resume1 => active"},
		{"message end message", "", started + "pause1(false) pause0(false) teardown1(closed) teardown0(closed) => ended"},
		{"message pause expire", "", started + paused + "teardown1(idle) teardown0(idle) => ended"},
		{"message message", "start1", started + "teardown0(failed) " + started + "teardown0(failed) => "},
		{"message pause message", "resume1", started + paused + "resume0 resume1 pause0(true) => paused"},
		{"message pause", "pause1", started + paused + "=> paused"},
		{"message pause end", "teardown1", started + paused + "teardown1(closed) teardown0(closed) => ended"},
		{"message pause end retry", "teardown1", started + paused + "teardown1(closed) teardown0(closed) teardown1(closed) => ended"},
		{"message pause end retry", "", started + paused + "teardown1(closed) teardown0(closed) => ended"},
		{"message stop0 message", "", started + "pause0(true) resume0 resume1 => active"},
		{"message lose0 message", "", started + "pause0(false) teardown0(lost) " + started + "=> active"},
		{"message pause remove0 end", "", started + paused + "teardown1(lost) teardown0(lost) => ended"},
		{"message lose1 message", "", started + "pause1(false) pause0(true) teardown1(lost) resume0 start1 => active"},
		{"message pause lose1 message+crash", "", started + paused + "teardown1(lost) resume0 teardown1(failed) pause0(true) => lost"},
		{"message+crash", "", "start0 teardown1(failed) teardown0(failed) => "},
		{"message pause+crash", "", started + paused + "=> paused"},
		{"message pause message+crash", "", started + paused + "resume0 " + paused + "=> paused"},
	} {
		if got := play(tc.script, tc.failing); got != tc.want {
			t.Errorf("%s, with %q failing:\n got %s\nwant %s", tc.script, tc.failing, got, tc.want)
		}
	}
}

// Requests land between any two hooks: a message during a pause, an end during a
// start, two messages at once. Each plug must still see only hooks that make sense for it.
func TestRacesKeepEveryPlugConsistent(t *testing.T) {
	const down, running, resting = "down", "running", "resting"
	plugStateAfter := map[Hook]string{Start: running, Resume: running, Pause: resting, Teardown: down}
	plugStateInPhase := map[model.EnvironmentState]string{"": down, "active": running, "paused": resting, "ended": down}
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		plugs := make([]string, random.IntN(4))
		for i := range plugs {
			plugs[i] = down
		}
		var s State
		var wants Wants
		for i := 0; i < 60 || s.Moving() || !s.Gone(); i++ {
			switch n := random.IntN(40); {
			case i > 200:
				t.Fatalf("seed %d: never ends: %+v", seed, s)
			case n == 0 || i >= 60:
				wants.End = Closed
			case n < 8:
				wants.Pause = true
			case n < 20:
				wants.Run = true
			}
			if !s.Moving() && s.Started > 0 && random.IntN(10) == 0 {
				s = s.Lose(random.IntN(s.Started), false)
			}
			before := s
			if s = s.Begin(wants, len(plugs)); before.Moving() && s != before {
				t.Fatalf("seed %d: a request changed a move under way: %+v", seed, before)
			}
			if s.Moving() {
				step, ok := s.Step(), random.IntN(8) > 0
				at, rising := plugs[step.Plug], step.Hook == Start || step.Hook == Resume
				legal := map[Hook]bool{Start: at == down, Resume: at == resting, Pause: at == running, Teardown: at == resting || at == running && step.Reason == Failed}
				inOrder := rising && (step.Plug == 0 || plugs[step.Plug-1] == running) ||
					!rising && (step.Plug == len(plugs)-1 || plugs[step.Plug+1] == down || step.Hook == Pause && plugs[step.Plug+1] == resting)
				if !legal[step.Hook] || !inOrder {
					t.Fatalf("seed %d: %+v with plugs %v", seed, step, plugs)
				}
				if ok || !rising {
					plugs[step.Plug] = plugStateAfter[step.Hook]
				}
				s = s.After(ok)
			}
			if s.Moving() {
				continue
			}
			want := strings.Repeat(plugStateInPhase[s.Phase], len(plugs))
			if s.Phase == model.EnvironmentLost {
				want = strings.Repeat(resting, s.Kept) + strings.Repeat(down, len(plugs)-s.Kept)
			}
			if strings.Join(plugs, "") != want {
				t.Fatalf("seed %d: %+v with plugs %v", seed, s, plugs)
			}
			wants.Pause, wants.Run = wants.Pause && !s.Resting(), wants.Run && !s.Ready()
		}
	}
}
