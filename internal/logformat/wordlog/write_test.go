package wordlog_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"blaiseboard/feed"
	"blaiseboard/internal/facts"
	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

func answers(log model.Events) string {
	return logtest.Answers(feed.Explained{Row: &model.Row{Summary: wiretest.Summary(log)}, Ledger: facts.LedgerOf(log)})
}

func expectRoundTrip(t *testing.T, log model.Events) model.Events {
	t.Helper()
	text := strings.Join(slices.Collect(wordlog.Write(wiretest.Summary(log), log)), "\n")
	logs, err := wordlog.Parse(text)
	if err != nil || len(logs) != 1 {
		t.Fatalf("%d logs and %v from\n%s", len(logs), err, text)
	}
	if got, want := answers(logs[0].Events), answers(log); got != want {
		t.Fatalf("got  %s\nwant %s\nfrom\n%s", got, want, text)
	}
	return logs[0].Events
}

func TestStoriesRoundTrip(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		expectRoundTrip(t, wiretest.Log(wiretest.Story(random, 3+random.IntN(40))...))
	}
}

func TestACostThatIsNotExactStaysSo(t *testing.T) {
	for flag, want := range map[string]string{`"blaise_under_a_cent":true`: "<$0.01", `"blaise_at_least":true`: "≥$0.00"} {
		log := wiretest.Log(`session.usage {"usage":{"list_cost":{"amount":"0","currency":"USD"},` + flag + `}}`)
		if got := wiretest.Summary(expectRoundTrip(t, log)).Cost.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOddLogsRoundTrip(t *testing.T) {
	for _, lines := range [][]string{
		{"thinking"},
		{"running", "idle requires_action"},
		{"running", "idle requires_action 7 sevt-x", "confirm 7 allow"},
		{"blaiseboard.gap", "running", "blaiseboard.gap", "blaiseboard.gap", "call c bash ask x", "idle requires_action c"},
		{"running", "idle end_turn", "message queued more"},
		{"running", "interrupt queued"},
		{"running", "call c bash ask x", "idle requires_action c", "confirm c deny queued"},
		{"usage 5 10", "usage 6", "cap none", "novel.type", "user.novel"},
	} {
		expectRoundTrip(t, wiretest.Log(lines...))
	}
}

func FuzzSessionTextCannotForgeALine(f *testing.F) {
	for _, text := range []string{"x\n9 status terminated", `a" permission: allow`, "thread: t", "\x1b[2J\u202e\u3164\U000E0100", "“a”\u00a0", ":a", "event 1: x", "", "A"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = string([]rune(text))
		q := safetext.Quote(text)
		log := wiretest.Log(`message {"content":`+q+`}`, `call c x ask {"name":`+q+`,"input":{"command":`+q+`}}`, `call d x ask {"name":`+q+`,"input":null}`,
			`confirm d deny {"deny_message":`+q+`}`, `result d {"content":`+q+`}`, `session.error {"error":{"message":`+q+`}}`,
			`idle {"stop_reason":`+q+`}`, `session.updated {"title":`+q+`}`, "idle requires_action c")
		back := expectRoundTrip(t, log)
		if len(back) != len(log) {
			t.Fatalf("%d events came back", len(back))
		}
		for _, got := range []string{back[0].Text(), back[1].Field("input.command"), back[3].Field("deny_message"), back[4].Text(), back[5].Field("error.message")} {
			if got != text {
				t.Errorf("%q came back as %q", text, got)
			}
		}
		for line := range wordlog.Write(wiretest.Summary(log), log) {
			if safetext.JSON(line) != line || strings.Contains(line, "\n") {
				t.Errorf("not safe to show: %q", line)
			}
		}
	})
}

func TestSayIsShortOnScreen(t *testing.T) {
	speaker := wordlog.Speaker{Number: strings.ToUpper}
	for line, want := range map[string]string{
		"call c bash ask ls -l":    "tool call|bash ls -l|permission: ask",
		"confirm c deny":           "confirmation|event C: deny",
		"idle requires_action a b": "idle|stop reason: needs action, waiting on events A, B",
		"usage 203 200":            "usage|list cost so far: $2.03 of $2.00",
		"cap none":                 "updated|cap: none",
		"novel.type":               "other|novel.type",
	} {
		w := speaker.Say(wiretest.Event(1, line))
		if got := strings.Join(append([]string{w.Kind, w.Text}, w.Notes...), "|"); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}
