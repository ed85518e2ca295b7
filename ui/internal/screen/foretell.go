package screen

import (
	"context"

	"blaiseboard/internal/operator/policy"
	"blaiseboard/model"
)

// foreteller is a source that can ask a runner what an end would do.
type foreteller interface {
	Foretell(context.Context, model.SessionKey) model.Ending
}

// Foretelling returns the function, for a [Work], that says what ending a session would remove. It is nil where there is nothing to ask.
func (e Env) Foretelling(r *model.Row) func(context.Context) model.Ending {
	source, able := Ability[foreteller](e)
	if !able || !policy.HoldsEnvironment(r) {
		return nil
	}
	key := r.Key()
	return func(ctx context.Context) model.Ending { return source.Foretell(ctx, key) }
}
