package runner

import (
	"context"
	"errors"
	"fmt"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

// InTemporaryEnvironment sets the config's plugs up as for a session, runs work where an agent would run,
// and tears them down, also when ctx ends. Work gets the function that hides the config's secrets in a text.
func InTemporaryEnvironment(ctx context.Context, config Config, work func(context.Context, plug.Place, func(string) string) error) error {
	var workErr error
	var worked bool
	var r *Runner
	launch := func(ctx context.Context, launch agent.Launch) (agent.Agent, error) {
		worked = true
		workErr = work(ctx, launch.Place, r.secrets.Replace)
		return nil, errors.New("there is no agent to prompt")
	}
	config.Store = store.NewMemory()
	config.Agents = []agent.Kind{{Launch: launch}}
	r = Start(config)
	cleanUp := context.WithoutCancel(ctx)
	defer r.Shutdown(cleanUp)
	session, err := r.Create(ctx, wire.CreateRequest{InitialEvents: []wire.Input{wire.Message("start")}})
	if err != nil {
		return err
	}
	_, stopped := r.Await(ctx, session.ID, func(s *store.Session) bool { return s.Stop != "" })
	if err := r.endAndWait(cleanUp, session.ID); err != nil || stopped != nil || worked {
		return errors.Join(stopped, workErr, err)
	}
	problems, err := r.decodedEvents(cleanUp, session.ID, store.EventQuery{Types: []model.Type{model.SessionError}, Limit: 1})
	if len(problems) > 0 {
		err = problems[0].Error
	}
	return fmt.Errorf("cannot set the environment up: %w", err)
}

// endAndWait stops whatever a session is doing, ends it, and waits until its environment is gone.
func (r *Runner) endAndWait(ctx context.Context, id string) error {
	if _, err := r.Send(ctx, id, wire.Interrupt()); err != nil {
		return err
	}
	if _, err := r.Await(ctx, id, func(s *store.Session) bool { return !s.TurnOpen && len(s.Inbox) == 0 }); err != nil {
		return err
	}
	if _, err := r.Archive(ctx, id, false); err != nil {
		return err
	}
	s, err := r.Await(ctx, id, func(s *store.Session) bool { return s.Status == model.StatusTerminated })
	if err == nil && s.Environment.Remains != 0 {
		return errors.New(r.environmentOf(&s).Failures())
	}
	return err
}
