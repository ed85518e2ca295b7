package events

import (
	"cmp"
	"strings"
	"time"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/internal/operator/policy"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
	"blaiseboard/ui/internal/tab"
)

// outputLines is how much of a running hook's output the panel shows. The log has more.
const outputLines = 3

// environmentNews is the part of the panel that shows unasked: the state, what is wrong, and the key that mends it.
func (s *log) environmentNews() []explain.Answer {
	r := s.row
	answers := []explain.Answer{{Label: "State", Text: cmp.Or(tab.EnvironmentNews(r), usualState(r.Environment.State))}}
	add := func(label, text string) {
		if text != "" {
			answers = append(answers, explain.Answer{Label: label, Text: text})
		}
	}
	if h := r.Holdup; h != nil && h.Hook != "" {
		add("Hook", h.Hook+" of "+h.Plug+", for "+humanize.Age(s.env.Now().Sub(h.Since)))
		lines := strings.FieldsFunc(h.Output, func(c rune) bool { return c == '\n' || c == '\r' })
		for _, line := range lines[max(0, len(lines)-outputLines):] {
			add("", "│ "+line)
		}
	}
	add("Failed", r.Environment.Failures())
	add("Left", r.Environment.LeftBehind())
	for _, loss := range r.Environment.Losses {
		add("Lost", loss)
	}
	if r.Environment.State != model.EnvironmentEnded {
		add("Plugs", tab.Plugs(r.Environment))
	}
	add("", s.mendWords())
	return answers
}

func (s *log) environmentAnswers() []explain.Answer {
	answers := s.environmentNews()
	if s.row.Environment.State == model.EnvironmentActive && !policy.HasEnded(s.row) {
		answers = append(answers, explain.Answer{Label: "Idle", Text: idleWords(s.row, s.env.Now())})
	}
	if s.env.CanCommand() && !policy.HasEnded(s.row) {
		answers = append(answers, explain.Answer{Text: s.offer(keys.End, "End session, and tear this down")})
	}
	return answers
}

func (s *log) offer(action keys.Action, words string) string {
	return "[" + s.env.Keys().Key(action) + "] " + words
}

// mendWords names the action that gets a stuck environment going, or is "".
func (s *log) mendWords() string {
	r := s.row
	switch {
	case !s.env.CanCommand():
		return ""
	case policy.MendFor(r) == policy.Retry:
		return s.offer(keys.End, "Try the teardown again, or give it up with 'end --force'")
	case policy.MendFor(r) == policy.GiveUp:
		return s.offer(keys.End, "Give the teardown up")
	case r.Holdup != nil && (r.Holdup.Hook == "start" || r.Holdup.Hook == "resume"):
		return s.offer(keys.Pause, "Stop the hook")
	case r.Environment.State == model.EnvironmentLost && !r.State.Busy():
		return s.offer(keys.Resume, "Send a message, and start a new one")
	}
	return ""
}

func usualState(state model.EnvironmentState) string {
	switch state {
	case "":
		return "not started: the next message starts it"
	case model.EnvironmentEnded:
		return "ended, and torn down"
	default:
		return string(state)
	}
}

// idleWords says what the runner does to an idle environment, and when.
func idleWords(r *model.Row, now time.Time) string {
	whenIdle := r.Environment.IdlePolicy
	if whenIdle != "pause" && whenIdle != "end" {
		return "it is kept, however long it is idle"
	}
	verb := whenIdle + "s"
	limit := time.Duration(r.Environment.IdleSeconds * float64(time.Second))
	left := r.Since.Add(limit).Sub(now)
	switch {
	case r.State.Busy() || r.State == model.NeedsAction:
		return verb + " " + humanize.Age(limit) + " after the turn ends"
	case left < time.Second:
		return verb + " at the runner's next check"
	}
	return verb + " in " + left.Truncate(time.Second).String()
}
