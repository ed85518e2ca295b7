package wiretest

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// Story returns n lines of shorthand: turns with calls, verdicts, threads,
// errors and interrupts, in any order that the platform could give and some that it should not.
func Story(random *rand.Rand, n int) []string {
	var lines, asked []string
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for cost := 0; len(lines) < n; {
		id, thread := fmt.Sprintf("c_%d", len(lines)), pick("", "", " thread=t1", " thread=t2")
		open := strings.Join(asked[max(0, len(asked)-3):], " ")
		next := pick("running", "running", "message go on", "says fine", "thinking", "rescheduled", "interrupt"+pick("", "", thread),
			"idle end_turn", "idle "+pick("budget_reached", "retries_exhausted", "refusal", "novel_reason"),
			"thread-running"+thread, "thread-idle end_turn"+thread, "thread-ended"+thread, "error billing_error exhausted no credit",
			"cap "+pick("none", "50", "900"), "span.model_request_start", "call", "call", "call", "answer", "answer", "wait", "wait", "usage")
		switch {
		case next == "call":
			next, asked = pick("call "+id+" bash ask rm x", "call "+id+" read allow", "custom "+id+" lookup")+thread, append(asked, id)
		case next == "usage":
			cost += random.IntN(20)
			next = fmt.Sprintf("usage %d %s", cost, pick("", "100"))
		case (next == "answer" || next == "wait") && open == "":
			continue
		case next == "answer":
			call := pick(strings.Fields(open)...)
			next = pick("confirm "+call+" allow", "confirm "+call+" deny", "result "+call+" ok", "custom-result "+call+" ok")
		case next == "wait":
			next = pick("idle requires_action "+open, "idle requires_action "+open, "thread-idle requires_action "+open+thread)
		}
		lines = append(lines, next)
	}
	return slices.Clip(lines)
}

const filler = `The build ran to its end and the \"checkout\" package passed.\nTwo warnings remain in vendor code, and neither is new. `

// Realistic appends event n of an endless working session: about 400 bytes on
// average, shaped like the real captures, with one call in six.
func Realistic(out []byte, n int, at time.Time) []byte {
	return realistic(out, n, at, 3, bodyRepeats(n))
}

func realistic(out []byte, n int, at time.Time, messageRepeats, resultRepeats int) []byte {
	head := func(kind string) {
		out = fmt.Appendf(out, `"id":"sevt_01Bench%017d","processed_at":"`, n)
		out = append(append(append(at.UTC().AppendFormat(out, "2006-01-02T15:04:05.000000Z"), `","type":"`...), kind...), `"}`...)
	}
	text := func(times int) {
		out = append(out, `{"content":[{"text":"`...)
		for range times {
			out = append(out, filler...)
		}
		out = append(out, `","type":"text"}],`...)
	}
	switch step := n % 64; {
	case step == 0:
		out = append(out, '{')
		head("session.status_running")
	case step == 1:
		text(1)
		head("user.message")
	case step == 62:
		out = fmt.Appendf(out, `{"usage":{"active_seconds":12.995,"cache_read_input_tokens":0,"input_tokens":16199,"list_cost":{"amount":"%d","currency":"USD"},"output_tokens":759},`, n/64)
		head("session.usage")
	case step == 63:
		out = append(out, `{"stop_details":null,"stop_reason":{"type":"end_turn"},`...)
		head("session.status_idle")
	case (step-2)%6 == 0:
		out = append(out, '{')
		head("span.model_request_start")
	case (step-2)%6 == 1:
		out = append(out, '{')
		head("agent.thinking")
	case (step-2)%6 == 2:
		text(messageRepeats)
		head("agent.message")
	case (step-2)%6 == 3:
		out = fmt.Appendf(out, `{"evaluated_permission":"allow","evaluation":{"type":"always_allow"},"input":{"command":"go test ./pkg/p%d/... -count=1"},"name":"bash",`, n)
		head("agent.tool_use")
	case (step-2)%6 == 4:
		out = fmt.Appendf(out, `{"is_error":false,"model_request_start_id":"sevt_01Bench%017d","model_usage":{"cache_creation_input_tokens":1658,"cache_read_input_tokens":0,"input_tokens":4,"output_tokens":53,"speed":"standard"},`, n-4)
		head("span.model_request_end")
	default:
		text(resultRepeats)
		out = fmt.Appendf(out, `"is_error":false,"tool_use_id":"sevt_01Bench%017d",`, n-2)
		head("agent.tool_result")
	}
	return out
}

// bodyRepeats makes one result in each 256,000 events large: 1, 4, 7 and 10 MiB in turn.
func bodyRepeats(n int) int {
	const every = 256_000
	if n%every == every/4+7 {
		return (1 + 3*(n/every%4)) << 20 / len(filler)
	}
	return 7
}

// RealisticFile writes n realistic events as JSON Lines, ten a second, and returns the file's path.
func RealisticFile(tb testing.TB, n int) string { return storyFile(tb, n, Realistic) }

// ShortFile is [RealisticFile] with events of about 300 bytes, none of them large.
func ShortFile(tb testing.TB, n int) string {
	return storyFile(tb, n, func(out []byte, n int, at time.Time) []byte { return realistic(out, n, at, 2, 3) })
}

func storyFile(tb testing.TB, n int, event func([]byte, int, time.Time) []byte) string {
	return writeFile(tb, func(out *bufio.Writer) {
		for i := range n {
			_, _ = out.Write(append(event(out.AvailableBuffer(), i, Epoch.Add(time.Duration(i)*time.Second/10)), '\n'))
		}
	})
}
