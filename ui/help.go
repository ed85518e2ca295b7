package ui

import (
	"fmt"
	"strings"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
)

// helpScreen lists the keys, and says what the states and signs mean.
type helpScreen struct {
	*console
	pane pane
}

var stateMeanings = map[model.State]string{
	model.NeedsAction:   "A call waits for a verdict, a result or a worker.",
	model.BudgetReached: "It stopped at its cap, and goes on if you raise it.",
	model.Failed:        "Retries ran out. The row gives the last error.",
	model.Refused:       "The model declined.",
	model.Unknown:       "Not read yet, or its events do not say.",
	model.Interrupted:   "An interrupt cut it short. The work is half done.",
	model.Retrying:      "The platform will try again. Just wait.",
	model.Running:       "It is at work.",
	model.Queued:        "It is about to run.",
	model.Finished:      "It ended its turn.",
	model.New:           "It has no events yet.",
	model.Terminated:    "Ended, archived or deleted, for good.",
}

var signMeanings = [][2]string{
	{"stale 12s", "The link is down. The row was right that long ago."},
	{"catching up", "Events may be missing, and are being read."},
	{"silent 3m", "It runs, and has had no event for that long."},
	{"▪ ▫", "Its environment on a runner is active, or paused until the next message."},
	{"•", "It has finished since you last opened it."},
	{"+", "The row is marked."},
	{"!$0.85/1.00", "It has spent 80% of its cap or more."},
}

func (s *helpScreen) press(p press) {
	if action := s.action(p); !s.pane.scroll(action) && action == keys.Back {
		s.close(s)
	}
}

func (s *helpScreen) view(width, height int) []string {
	t := &s.theme
	var lines []string
	item := func(p paint, label string, indent int, text string) {
		lines = append(lines, paragraph(width, p, fmt.Sprintf("%-*s ", indent, label), plainText, text, 0)...)
	}
	scopes := []keys.Scope{keys.Session, keys.Prompt, keys.Board, keys.Log, keys.InInbox, keys.Everywhere}
	if s.player != nil {
		scopes = append([]keys.Scope{keys.Replay}, scopes...)
	}
	for _, scope := range scopes {
		lines = append(lines, s.heading(width, t.bold, string(scope)))
		for _, b := range s.keys {
			if b.Scope == scope {
				item(t.key, strings.Join(b.Labels(), " "), 7, b.Help)
			}
		}
	}
	lines = append(lines, s.heading(width, t.bold, "States"))
	for _, state := range model.States() {
		item(t.ofState(state), badge(state), stateWidth, stateMeanings[state])
	}
	lines = append(lines, s.heading(width, t.bold, "Signs"))
	for _, sign := range signMeanings {
		item(t.warning, sign[0], 11, sign[1])
	}
	body := fill(s.pane.show(lines, height-1), height-1)
	return append(body, s.heading(width, t.dim, strings.TrimSuffix(fmt.Sprintf("Help · %s", s.pane.place()), " · ")))
}

func (s *helpScreen) hints() []hint { return append(s.hintsFor(keys.Back), s.pane.hints(s.console)...) }
