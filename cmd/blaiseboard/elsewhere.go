package main

import (
	"context"
	"errors"
	"strings"

	"blaiseboard/internal/local/jump"
)

// terminals is how the screens reach the agents in the user's other terminals.
type terminals struct{}

func (terminals) Jump(ctx context.Context, process int) (arrived bool, where string, err error) {
	return jump.To(ctx, process)
}

func (terminals) Plan(ctx context.Context, agent string) []string {
	connector, err := connectorFor(agent)
	if err != nil || connector.Examine(ctx).Connected {
		return nil
	}
	return connector.Plan()
}

func (terminals) Connect(ctx context.Context, agent string) error {
	connector, err := connectorFor(agent)
	if err == nil {
		err = connector.Connect()
	}
	if err != nil {
		return err
	}
	if off := connector.Examine(ctx).Off; len(off) > 0 {
		return errors.New("that is done, but " + strings.Join(off, "; "))
	}
	return nil
}
