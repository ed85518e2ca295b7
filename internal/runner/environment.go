package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

// outputLimit bounds how much of a hook's output is logged.
const outputLimit = 64 << 10

// moveEnvironment takes the environment one step towards what is wanted of it.
func (w *worker) moveEnvironment() bool {
	s := &w.record
	wants := lifecycle.Wants{Run: w.turn.GoesOn()}
	if !w.turn.IsOpen() {
		wants.End, wants.Pause = s.End, s.Pause || closed(w.runner.stopping)
	}
	next := s.Environment.Begin(wants, len(w.runner.config.Setup))
	switch {
	case s.Mark != "" && (!next.Ready() || s.StopAgent || w.agent != nil && !w.agent.Alive()):
		w.stopAgent()
	case next != s.Environment:
		w.queueEdit(func(e *edit) {
			if e.Environment.Phase == "" {
				e.Setup = nil
				for _, spec := range w.runner.config.Setup {
					e.Setup = append(e.Setup, store.Plugged{Spec: spec})
				}
			}
			w.runner.setEnvironment(e, next)
		})
	case next.Moving():
		w.startHook(next.Step())
	default:
		return false
	}
	return true
}

func (r *Runner) setEnvironment(e *edit, next lifecycle.State) {
	changed := next.Phase != e.Environment.Phase
	e.Environment = next
	if changed && next.Ready() {
		place, _ := r.placeAfterPlugs(e.Session, len(e.Setup)) // A plug that cannot be built fails the turn.
		e.Directory = place.Dir
	}
	if next.Gone() {
		for i := range e.Setup {
			e.Setup[i] = store.Plugged{Spec: plug.Spec{Use: e.Setup[i].Use}, Effect: plug.Effect{Detail: e.Setup[i].Effect.Left}}
		}
	}
	if changed {
		e.add(wire.Event{Type: model.RunnerEnvironment, Environment: r.environmentOf(e.Session)})
	}
}

func (w *worker) startHook(step lifecycle.Step) {
	ctx, s := w.ctx, w.record.Clone()
	comingUp := step.Hook == lifecycle.Start || step.Hook == lifecycle.Resume
	if comingUp {
		// An interrupt cancels a start or a resume, but never a pause or a teardown.
		ctx = w.turn.ctx
	}
	name := s.Setup[step.Plug].Use
	w.startJob(func() func() {
		output := plug.NewTail(outputLimit)
		effect, err := w.runner.runHook(ctx, &s, plug.Call{Step: step, Session: w.id, Output: output})
		if errors.Is(err, plug.ErrNoHook) {
			return func() { w.queueEdit(func(e *edit) { w.runner.setEnvironment(e, e.Environment.After(true)) }) }
		}
		if effect.Left != "" {
			w.log.Warn("a plug left something behind", "plug", name, "left", effect.Left)
		}
		event := w.hookEvent(name, step.Hook, output.String(), err)
		return func() {
			w.queueEdit(func(e *edit) {
				if err == nil {
					e.Setup[step.Plug].Effect = effect
				}
				e.add(event)
				w.runner.setEnvironment(e, e.Environment.After(err == nil))
			})
			if err != nil && comingUp {
				w.turn.fail(fmt.Errorf("%s failed to %s: %w", name, step.Hook, err))
			}
		}
	})
}

func (w *worker) hookEvent(name string, hook lifecycle.Hook, output string, err error) wire.Event {
	failed := err != nil
	if failed {
		w.log.Warn("hook failed", "plug", name, "hook", hook, "error", w.runner.secrets.Replace(err.Error()))
		// The output already holds what a command wrote to stderr.
		if ended := (*plug.Failure)(nil); errors.As(err, &ended) && strings.Contains(output, ended.Stderr) {
			err = ended.Err
		}
		output = strings.TrimLeft(strings.TrimRight(output, "\n")+"\n"+err.Error(), "\n")
	} else {
		w.log.Info("hook ran", "plug", name, "hook", hook)
	}
	return wire.Event{Type: model.RunnerHook, Plug: name, Hook: string(hook), Content: wire.Text(w.runner.secrets.Replace(output)), IsError: &failed}
}

func (r *Runner) runHook(ctx context.Context, s *store.Session, call plug.Call) (plug.Effect, error) {
	limit := r.config.HookTimeout
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("ran past the time limit of %v", limit))
	defer cancel()
	step, err := r.plugAt(s, call.Plug)
	if err == nil {
		call.Place, err = r.placeAfterPlugs(s, call.Plug)
	}
	if err != nil {
		return plug.Effect{}, err
	}
	call.Effect = s.Setup[call.Plug].Effect
	effect, err := step.Run(ctx, call)
	effect.Detail = r.secrets.Replace(effect.Detail)
	effect.Left = r.secrets.Replace(effect.Left)
	return effect, err
}

// plugAt builds one of a session's plugs. While blaise.yml lists the same plugs, its
// current inputs are used, so a fixed script takes effect. Otherwise the plugs
// that set the environment up are the ones that take it down.
func (r *Runner) plugAt(s *store.Session, i int) (plug.Plug, error) {
	if slices.EqualFunc(s.Setup, r.config.Setup, func(a store.Plugged, b plug.Spec) bool { return a.Use == b.Use }) {
		return r.config.Build(r.config.Setup[i])
	}
	return r.config.Build(s.Setup[i].Spec)
}

// placeAfterPlugs returns the machine, directory and variables that a session's first n plugs set up.
func (r *Runner) placeAfterPlugs(s *store.Session, n int) (plug.Place, error) {
	place := r.config.Place.With(map[string]string{"BLAISE_SESSION_ID": s.ID})
	for i := range n {
		step, err := r.plugAt(s, i)
		if err != nil {
			return place, err
		}
		place = place.Behind(step, s.ID, s.Setup[i].Effect)
	}
	return place, nil
}

// checkIdle applies the idle policy. A session that waits on a call, or has a command in the background, is left alone.
func (w *worker) checkIdle() {
	config := &w.runner.config
	expired := func(s *store.Session) bool {
		held := s.Environment.Ready() || config.IdlePolicy == IdleEnd && s.Environment.Resting() && !s.Environment.Gone()
		return held && config.IdlePolicy != IdleKeep && !s.TurnOpen && !wantsTurn(s) && s.End == "" && len(s.Background) == 0 &&
			config.Clock(s.ID).Sub(s.LastEvent) >= config.Idle
	}
	if !expired(&w.record) {
		return
	}
	w.queueEdit(func(e *edit) {
		switch {
		case !expired(e.Session):
		case config.IdlePolicy == IdleEnd:
			e.End = lifecycle.Idle
			e.add(wire.Notice(fmt.Sprintf("The session was idle for %v, and the runner's idle policy ends it.", config.Idle)))
		default:
			e.Pause = true
		}
	})
}

// finishRequests marks a pause or an end as done, once the environment has got there.
func (w *worker) finishRequests() bool {
	switch s := &w.record; {
	case w.turn.IsOpen():
		return false
	case s.Pause && s.Environment.Resting():
		w.queueEdit(func(e *edit) { e.Pause = false })
	case s.End == "" || !s.Environment.Gone():
		return false
	case s.Erase:
		w.queueEdit(func(e *edit) { e.change.Delete = true })
		if w.save() {
			w.log.Info("session deleted")
			w.quit(errReleased)
		}
	case s.Status != model.StatusTerminated:
		w.log.Info("session ended", "reason", s.End)
		w.queueEdit(func(e *edit) {
			e.Inbox = nil
			e.add(wire.Event{Type: model.SessionTerminated})
		})
	default:
		return false
	}
	return true
}
