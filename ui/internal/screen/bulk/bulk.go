// Package bulk names each target of an action on the marked rows, and then gives each one's result.
// There is no bulk allow: a call is only allowed by someone who has read it.
package bulk

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"blaiseboard/internal/operator/policy"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
	"blaiseboard/ui/internal/fleet"
	"blaiseboard/ui/internal/guard"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

// atOnce is how many commands are on their way together.
const atOnce = 4

var errNewCall = errors.New("not sent: it would void a new waiting call")

// The routes.
var (
	Pause = stopping(model.ActionPause, "session").open
	End   = stopping(model.ActionEnd, "session").open
	Deny  = stopping(model.ActionDeny, "call").open
)

// job is one kind of bulk action. Its verb and noun make the question, as in "pause 3 sessions".
type job struct {
	action     model.Action
	verb, noun string
	// targetsIn gives the commands for a session that has not ended.
	targetsIn func(*model.Row) []target
}

type bulk struct {
	screen.Presence
	job
	env     screen.Env
	marked  []*model.Row
	targets []target
	// skipped counts the marked rows that the action has nothing to do to.
	skipped int
	began   func(model.Action)
	// sent counts the targets that have had their turn, and finished those that have a result.
	sent, finished, failed int
	// stopped is set once the operator has left, with targets still to send.
	stopped bool
	pane    text.Pane
	guard   guard.Guard
}

type target struct {
	cmd          model.Command
	title, about string
	// row is the session as the list showed it. Resume and raise leave it nil.
	row  *model.Row
	done bool
	err  error
}

func (j job) open(env screen.Env, to screen.Go) screen.Action {
	if err := j.check(env, to); err != nil {
		return screen.Fail{Err: err}
	}
	s := &bulk{job: j, env: env, marked: to.Marked, began: to.Done}
	s.targets, s.skipped = j.plan(env, to.Marked)
	return screen.Push{Screen: s}
}

// check says why the job cannot be done to the marked rows, or nil.
func (j job) check(env screen.Env, to screen.Go) error {
	switch targets, _ := j.plan(env, to.Marked); {
	case !env.CanCommand():
		return env.Limits().NoCommands
	case len(to.Marked) == 0:
		return fmt.Errorf("mark some rows first, with %s", env.Keys().Key(keys.Mark))
	case len(targets) == 0:
		return j.nothingToDo()
	}
	return nil
}

func (j job) nothingToDo() error { return fmt.Errorf("no marked row has anything to %s", j.verb) }

func (j job) voidsCalls() bool { return j.action == model.ActionPause || j.action == model.ActionEnd }

// plan goes by the rows as they are now, since a question may have come between.
func (j job) plan(env screen.Env, marked []*model.Row) (targets []target, skipped int) {
	for _, was := range marked {
		before := len(targets)
		if r := env.Fleet().Row(was.Key()); r != nil && !policy.HasEnded(r) {
			targets = append(targets, j.targetsIn(r)...)
		}
		if len(targets) == before {
			skipped++
		}
	}
	return targets, skipped
}

func stopping(action model.Action, noun string) job {
	return job{action, string(action), noun, func(r *model.Row) []target { return toStop(r, action) }}
}

func toStop(r *model.Row, action model.Action) (targets []target) {
	add := func(call, about string) {
		cmd := model.Command{Action: action, Session: r.Key(), Call: call}
		targets = append(targets, target{cmd: cmd, title: fleet.Title(r), about: about, row: r})
	}
	switch {
	case action == model.ActionDeny:
		for _, call := range r.Waiting {
			if policy.CheckAnswer(action, call) == nil {
				add(call.ID, call.String())
			}
		}
	case action == model.ActionEnd, policy.CanPause(r):
		add("", costOfStopping(r))
	}
	return targets
}

// costOfStopping says in a few words what an interrupt would void, or else the row's state.
func costOfStopping(r *model.Row) string {
	switch {
	case len(r.Waiting) > 0:
		return "voids " + humanize.Count(len(r.Waiting), "waiting call")
	case mayVoidCalls(r):
		return "may void a waiting call"
	}
	return r.State.Words()
}

func mayVoidCalls(r *model.Row) bool {
	return policy.Warning(model.Command{Action: model.ActionPause}, r) != ""
}

// gainedCall reports whether a session waits on a call that the list did not warn of.
func gainedCall(listed, now *model.Row) bool {
	if policy.CallsNotRead(now) {
		return !policy.CallsNotRead(listed)
	}
	return slices.ContainsFunc(now.Waiting, func(call model.Call) bool {
		_, known := listed.Awaited(call.ID)
		return !known
	})
}

func (s *bulk) Traits() screen.Traits { return screen.Traits{Modal: true} }

// Refresh keeps the list true until it is confirmed, so that no call is voided unannounced.
func (s *bulk) Refresh() screen.Action {
	if s.sent > 0 || !s.voidsCalls() {
		return nil
	}
	before := s.targets
	s.targets, s.skipped = s.plan(s.env, s.marked)
	if len(s.targets) == 0 {
		return screen.All{screen.Close{Screen: s}, screen.Fail{Err: s.nothingToDo()}}
	}
	if hasNewWarning(before, s.targets) {
		s.guard.Restart(s.env.Wall())
	}
	return nil
}

func hasNewWarning(before, now []target) bool {
	warned := map[model.SessionKey]*model.Row{}
	for _, t := range before {
		if mayVoidCalls(t.row) {
			warned[t.row.Key()] = t.row
		}
	}
	return slices.ContainsFunc(now, func(t target) bool {
		if listed := warned[t.row.Key()]; listed != nil {
			return gainedCall(listed, t.row)
		}
		return mayVoidCalls(t.row)
	})
}

func (s *bulk) Shown(_, _ int) time.Time {
	s.OnTop = true
	return s.env.ShowGuard(&s.guard)
}

func (s *bulk) Hidden() {
	s.OnTop = false
	s.guard.Hidden()
}

func (s *bulk) Press(key screen.Key) screen.Action {
	s.guard.CancelBurst(s.env.Wall())
	action, asking := s.env.Action(key, keys.Prompt), s.sent == 0
	switch {
	case action == keys.Allow && asking:
		return s.env.Guarded(&s.guard, s.begin)
	case action == keys.Back, action == keys.Quit, action == keys.Deny && asking:
		return s.leave()
	}
	s.pane.Scroll(action)
	return nil
}

func (s *bulk) remaining() int { return len(s.targets) - s.sent }

// leave stops the job, as nobody would see how it went on.
func (s *bulk) leave() screen.Action {
	notSent := s.Unsent()
	if notSent == "" {
		return screen.Close{Screen: s}
	}
	s.stopped = true
	return screen.All{screen.Close{Screen: s}, screen.Fail{Err: errors.New(notSent)}}
}

// Unsent implements [screen.Sender].
func (s *bulk) Unsent() string {
	if s.sent == 0 || s.remaining() == 0 {
		return ""
	}
	return fmt.Sprintf("Bulk %s stopped: %d of %d not sent", s.verb, s.remaining(), len(s.targets))
}

func (s *bulk) begin() screen.Action {
	s.began(s.action)
	var sends screen.All
	for range atOnce {
		sends = append(sends, s.sendNext())
	}
	return sends
}

func (s *bulk) sendNext() screen.Action {
	for s.remaining() > 0 && !s.stopped {
		t := &s.targets[s.sent]
		s.sent++
		if !s.pausesNewCall(t) {
			return s.send(t)
		}
		s.finish(t, errNewCall)
	}
	return nil
}

// pausesNewCall looks at the row once more, as a target may wait long for its turn.
func (s *bulk) pausesNewCall(t *target) bool {
	now := s.env.Fleet().Row(t.cmd.Session)
	return s.action == model.ActionPause && now != nil && gainedCall(t.row, now)
}

func (s *bulk) send(t *target) screen.Action {
	return screen.Send{Command: t.cmd, Then: func(receipt model.Receipt, err error) screen.Action {
		if receipt.Caveat != "" {
			err = errors.New(receipt.Caveat)
		}
		s.finish(t, err)
		next := s.sendNext()
		if s.finished == s.sent && s.failed > 0 && !s.OnTop {
			return screen.Fail{Err: errors.New(s.title())}
		}
		return next
	}}
}

func (s *bulk) finish(t *target, err error) {
	t.done, t.err = true, err
	s.finished++
	if err != nil {
		s.failed++
	}
}

func (s *bulk) title() string {
	if s.sent == 0 {
		return fmt.Sprintf("Really %s %s?", s.verb, humanize.Count(len(s.targets), s.noun))
	}
	title := fmt.Sprintf("Bulk %s: %d of %d done, %d failed", s.verb, s.finished-s.failed, len(s.targets), s.failed)
	if s.stopped {
		title += fmt.Sprintf(", %d not sent", s.remaining())
	}
	return title
}

func (t *target) line(width int) *text.Line {
	sign, outcome := "  ", text.Dim.Span(t.about)
	switch {
	case t.err != nil:
		sign, outcome = "✗ ", text.Danger.Span(t.err.Error())
	case t.done:
		sign, outcome = "✓ ", text.Good.Span("done")
	}
	return text.NewLine(width).Gap(1).Add(outcome.Style, sign).Column(text.Plain, t.title, width*2/5).AddSpans(outcome)
}

func (s *bulk) leftOut(width int) []*text.Line {
	if s.skipped == 0 {
		return nil
	}
	words := fmt.Sprintf("Left out, with nothing to %s: %s.", s.verb, humanize.Count(s.skipped, "marked row"))
	return text.Prose(width, text.Dim, words)
}

// View lays out only the lines on show, as a whole fleet may be marked.
func (s *bulk) View(width, height int) []*text.Line {
	leftOut := s.leftOut(width)
	from, to := s.pane.Window(len(s.targets)+len(leftOut), height-2)
	var lines []*text.Line
	for at := from; at < to; at++ {
		if at < len(s.targets) {
			lines = append(lines, s.targets[at].line(width))
		} else {
			lines = append(lines, leftOut[at-len(s.targets)])
		}
	}
	body := text.Fill(lines, height-2)
	return slices.Concat([]*text.Line{text.Heading(width, text.Attention, s.title())}, body, []*text.Line{text.Heading(width, text.Dim, s.pane.Place())})
}

func (s *bulk) Hints() []screen.Hint {
	hints := s.env.Hints(keys.Back)
	switch {
	case s.sent == 0:
		hints = s.env.YesHints(&s.guard, s.verb+" them all")
	case s.remaining() > 0:
		hints = []screen.Hint{s.env.HintAs(keys.Back, "stop")}
	}
	return append(hints, s.env.ScrollHints(&s.pane)...)
}
