package wordlog_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func outline(t *testing.T, page string) string {
	t.Helper()
	logs, err := wordlog.Parse(page)
	testkit.Must(t, err)
	var parts []string
	for _, log := range logs {
		sum := wiretest.Summary(model.Events(log.Events))
		part := fmt.Sprintf("%s: %s %d", log.Title, sum.State, sum.Events)
		if sum.Abridged {
			part += " abridged"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

const (
	hidden   = "1 in message \"Go.\"\n2 status running\n3 status idle stop reason: ?\n"
	finished = "1 status running\n2 status idle stop reason: finished\n"
	capped   = "3 status idle stop reason: budget reached\n"
	refused  = "3 status idle stop reason: refused\n"
	asks     = "1 out tool call bash {} permission: ask\n"
)

func TestLessonPages(t *testing.T) {
	for _, c := range []struct{ name, page, want string }{
		{"hidden reason", hidden, ": unknown 3"},
		{"revealed at once", hidden + capped, ": budget_reached 3"},
		{"revealed after prose", hidden + "Think first.\n\n## Answer\n> `" + strings.TrimSpace(capped) + "`\n", ": budget_reached 3"},
		{"a new line 1", "Log 1. One\n" + finished + "**Log 2: Two**\n### Events\n" + hidden + refused, "Log 1. One: finished 2; Log 2: Two: refused 3"},
		{"answers at the foot", "Log 1. A\n" + hidden + "Log 2. B\n" + hidden + "# Answers\nLog 1.\n" + capped + "Log 2.\n" + refused,
			"Log 1. A: budget_reached 3; Log 2. B: refused 3"},
		{"an answer that would also fit the last log", "# A\n" + hidden + "# B\n" + finished + "# Answers\n" + capped, "A: budget_reached 3; B: finished 2"},
		{"a later log's own stop", "# A\n" + hidden + "# B\n1 in message x\n2 status running\n### Then\n" + capped, "A: unknown 3; B: budget_reached 3"},
		{"sentences are not headings", "# Log 1. A\nLog 1 is short.\n" + finished + "Log 1 shows a finish.\n# Next\n" + finished, "Log 1. A: finished 2; Next: finished 2"},
		{"sentences are not events", "1 in 5 calls asks.\n1. In this lesson\n" + finished + "3 out of 4 stop here.\n12 in the morning is late.\n", ": finished 2"},
		{"a line quoted again", finished + "Look at:\n2   status idle   stop reason: finished\n", ": finished 2"},
		{"bullets", "- 1 status running\n* `2 out message \"x\"`\n- 3 status idle stop reason: finished\n- 4 out of 5 stop here\n", ": finished 3"},
		{"colours", "1 status running\n\x1b[32m2 status idle stop reason: finished\x1b[0m\n", ": finished 2"},
		{"dots", "1 status running\n  ...  (nine calls)\n11 status idle stop reason: finished\n", ": finished 2 abridged"},
		{"numbers that skip", "4 status running\n9 status terminated\n", ": terminated 2 abridged"},
		{"a call that was left out", "1 status running\n…\n9 status idle stop reason: needs action, waiting on event 5\n", ": needs_action 2 abridged"},
		{"a wire's word", "1 status idle stop_reason: end_turn\n", ": finished 1"},
		{"a result passes over a waiting call", asks + "2 out tool call read {} permission: allow\n3 out tool result ok\n" +
			"4 status idle stop reason: needs action, waiting on event 1", ": needs_action 4"},
	} {
		if got := outline(t, c.page); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestBrokenOrAmbiguousLinesAreNamed(t *testing.T) {
	for page, want := range map[string]string{
		"0 status running":                                        "line 1: lines are numbered from 1",
		"\n1 status sleeping":                                     `line 2: "sleeping" is not a kind of "status" line`,
		"1 in tool call x":                                        `line 1: "tool call x" is not a kind of "in" line`,
		finished + "3 ot message hello":                           `line 3: "ot" is not a direction`,
		finished + "3  tool call  x":                              `line 3: "tool" is not a direction`,
		finished + "3 idle stop reason: finished":                 `line 3: "idle" is not a direction`,
		finished + "- 3. running":                                 `line 3: "running" is not a direction`,
		"1  inn  message  hello":                                  `line 1: "inn" is not a direction`,
		finished + "2 status running":                             "line 3: number 2 is taken by line 2",
		finished + "5 status running\n4 status running":           "line 4: number 4 comes after 5",
		"1 status idle stop reason: bored":                        `line 1: "bored" is not a stop reason`,
		"1 status idle stop reason: needs action":                 `line 1: "needs action" goes with`,
		"1 out usage list cost so far: $1,25":                     "line 1: \"$1,25\" is not an amount",
		"1 out usage list cost so far: $1.250":                    "line 1: \"$1.250\" is not an amount",
		"1 status updated cap: lots":                              `line 1: "lots" is not an amount`,
		"1 out tool call":                                         "line 1: a tool call needs the tool's name",
		"1 out tool call bash {} permission: maybe":               `line 1: "maybe" is not a permission`,
		"1 out tool call bash {} permit: ask":                     "line 1: the call's input does not end with }",
		asks + "2 in confirmation event 7: allow":                 "line 2: this log has no event 7",
		asks + "2 in confirmation event 1: allow or deny":         "line 2: a confirmation reads",
		finished + "3 in confirmation event 1: allow":             "line 3: event 1 is not a tool call",
		"1 status other session.status_idle":                      `line 1: write session.status_idle as a "idle" line`,
		hidden + hidden + "# Answers\n" + capped + refused:        "line 8: 2 logs hide their line 3",
		"5 status idle stop reason: needs action, waiting on 1-3": `line 1: "1-3" could mean several things`,
	} {
		if _, err := wordlog.Parse(page); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q\n got %v\nwant %s", page, err, want)
		}
	}
}

func TestTextAndInputAreKeptAsWritten(t *testing.T) {
	for line, want := range map[string]string{
		`1 in message "a\tb \"c\" “d”"`:                   "a\tb \"c\" “d”",
		`1 in message “Don’t say \“yes\””`:                `Don't say "yes"`,
		`1 in message "C:\Users"`:                         `C:\Users`,
		`1 in message ask permission: allow`:              "ask permission: allow",
		`1 out tool call bash {"c": "a && b > c"}`:        `{"c":"a && b > c"}`,
		`1 out tool call bash {“c”: “x”} permission: ask`: `{"c":"x"}`,
	} {
		logs, err := wordlog.Parse(line)
		testkit.Must(t, err)
		if e := logs[0].Events[0]; e.Text()+e.Input() != want {
			t.Errorf("%s gives %q, want %q", line, e.Text()+e.Input(), want)
		}
	}
}

// Whatever can be read can be written, and then reads the same.
func FuzzParse(f *testing.F) {
	f.Add("Log 1. A\n" + hidden + "...\n" + capped)
	f.Add(asks + "2 status idle stop reason: needs action, waiting on event 1\n3 in confirmation event 1: deny \"no\"\n4 out usage cost: $1 of $2")
	f.Add("1 out custom call x {\"a\":1} thread: t\n2 in custom result event 1: ok\n3 status error \"x\" type: y retry: z\n4 status updated cap: none\n5 in other a.b")
	f.Fuzz(func(t *testing.T, page string) {
		logs, err := wordlog.Parse(page)
		if bad := new(wordlog.Error); err != nil && (!errors.As(err, &bad) || bad.Line < 1 || bad.Line > 1+strings.Count(page, "\n")) {
			t.Fatalf("an error with no line: %v", err)
		}
		for _, log := range logs {
			expectRoundTrip(t, log.Events)
		}
	})
}
