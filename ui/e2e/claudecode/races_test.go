//go:build realagents

package claudecode

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/local/agent"
	"blaiseboard/ui/internal/termtest"
)

var (
	races = flag.Int("races", 4, "how many races to run between the terminal and the board")
	seed  = flag.Uint64("seed", 1, "the seed of the races")
)

// The terminal says Yes and the board denies, or both allow, or the terminal says Esc and the board allows.
func TestRealAgentClaudeCodeRunsARacedCallAtMostOnce(t *testing.T) {
	r := newRig(t)
	r.connect()
	r.start(nil)
	random := rand.New(rand.NewPCG(*seed, 0))
	tally := map[string]int{}
	for race := range *races {
		key, verdict := yes, allow
		switch random.IntN(3) {
		case 0:
			verdict = deny("the board said no")
		case 1:
			key = termtest.Esc
		}
		lead := time.Duration(random.IntN(120)-40) * time.Millisecond
		name := fmt.Sprintf("race%03d", race)
		r.play(bash("echo ran >> " + name))
		s := r.waits(1)
		r.See(dialog, name)
		time.Sleep(400 * time.Millisecond) // A dialog ignores keys in its first moment.

		sent := make(chan error)
		go func() {
			time.Sleep(lead)
			sent <- r.answer(s, 0, verdict)
		}()
		time.Sleep(-lead)
		r.Send(key)
		err := <-sent
		if err != nil && !errors.Is(err, agent.ErrClosed) {
			t.Fatal(err)
		}
		result := r.resultOf(name)
		decider := result.Get("permissionDecision.source").Str
		r.idle()
		r.hookEnds(s.Waits[0])

		runs := strings.Count(r.file(name), "ran")
		var right bool
		switch {
		case runs > 1:
		case decider == "hook":
			right = err == nil && (runs == 1) == (verdict == allow)
		case decider == "user_temporary":
			right = key == yes && runs == 1
		default: // Esc, before the call ran or during it.
			right = key == termtest.Esc && (runs == 0 || err == nil)
		}
		outcome := fmt.Sprintf("key %q, board %s (taken: %v): decided by %q, ran %d", key, verdict.Verdict, err == nil, decider, runs)
		if !right {
			t.Fatalf("seed %d, race %d: %s\n%s", *seed, race, outcome, result.Raw)
		}
		tally[outcome]++
	}
	for outcome, count := range tally {
		t.Log(count, outcome)
	}
}

// resultOf waits for the record with the result of the latest command, which ends in these words.
func (r *rig) resultOf(words string) (result gjson.Result) {
	r.t.Helper()
	r.until("the result is logged", func(s agent.Session) bool {
		log, _ := os.ReadFile(s.Log)
		const recent = 1 << 20
		call := ""
		for line := range bytes.Lines(log[max(0, len(log)-recent):]) {
			block := gjson.GetBytes(line, "message.content.0")
			if strings.HasSuffix(block.Get("input.command").Str, words) {
				call = block.Get("id").Str
			}
			if call != "" && block.Get("tool_use_id").Str == call && gjson.GetBytes(line, "type").Str == "user" {
				result = gjson.ParseBytes(line)
			}
		}
		return result.Exists()
	})
	return result
}
