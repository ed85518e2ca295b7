package outside

import (
	"context"
	"fmt"
	"slices"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
)

// The questions. A program gets them as it gets a hook, once it has listed them under "answers".
const (
	inspect  = "inspect"
	foretell = "foretell"
)

// Inspect implements plug.Inspector.
func (p Plug) Inspect(ctx context.Context, call plug.Call) (plug.Finding, error) {
	var found plug.Finding
	if err := p.ask(ctx, call, inspect, &found); err != nil {
		return plug.Finding{}, err
	}
	if !slices.Contains([]plug.Condition{plug.Running, plug.Stopped, plug.Lost}, found.Condition) {
		return plug.Finding{}, p.wrongAnswer(fmt.Errorf("condition must be running, stopped or lost, not %.40q", found.Condition))
	}
	return found, nil
}

// Foretell implements plug.Foreteller.
func (p Plug) Foretell(ctx context.Context, call plug.Call) (plug.Ending, error) {
	var ending plug.Ending
	err := p.ask(ctx, call, foretell, &ending)
	return ending, err
}

func (p Plug) ask(ctx context.Context, call plug.Call, question string, into any) error {
	if !slices.Contains(call.Effect.Answers, question) {
		return plug.ErrNoHook
	}
	call.Hook = lifecycle.Hook(question)
	answer, err := p.call(ctx, call)
	if err != nil {
		return err
	}
	return p.wrongAnswer(decode(answer, into))
}
