package model

import (
	"slices"
	"strconv"
	"testing"
)

func TestALedgerOfAnyLengthKeepsItsCallsInOrderAndFindsEach(t *testing.T) {
	for _, count := range []int{1, callsPerBlock, callsPerBlock + 1, 3*callsPerBlock - 1} {
		var ledger Ledger
		for i := range count {
			ledger.Add(Event{Type: AgentToolUse, ID: strconv.Itoa(i)})
		}
		for i := range count {
			ledger.Add(Event{Type: UserConfirmation, Call: strconv.Itoa(i), Verdict: Deny})
		}
		calls := ledger.Calls()
		if len(calls) != count || !slices.Equal(calls, slices.Collect(ledger.AllCalls())) {
			t.Fatalf("of %d calls, Calls gives %d, or AllCalls gives others", count, len(calls))
		}
		for i, call := range calls {
			if call.ID != strconv.Itoa(i) || call.Verdict.Value != Deny {
				t.Fatalf("of %d calls, number %d is %+v", count, i, call)
			}
		}
	}
}

func TestAForkKeepsItsOwnLastMessage(t *testing.T) {
	say := func(s *Session, words string) {
		s.Apply(Event{Type: AgentMessage, ID: words, Raw: []byte(`{"content":[{"text":"` + words + `"}]}`)})
	}
	var original Session
	say(&original, "first")
	snapshot, _ := original.Snapshot()
	say(&original, "later")
	if got := snapshot.Summary().LastMessage; got != "first" {
		t.Errorf("the snapshot's last message is %q", got)
	}
}
