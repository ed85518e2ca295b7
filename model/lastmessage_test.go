package model

import "testing"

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
