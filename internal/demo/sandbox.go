package demo

import (
	"context"
	"fmt"
	"time"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/store"
)

const slowPause = 30 * time.Second

// sandbox is a plug that only says what a real one would do.
type sandbox struct{ director *director }

func (s sandbox) Run(ctx context.Context, call plug.Call) (plug.Effect, error) {
	name := "scripted-" + call.Session[max(0, len(call.Session)-6):]
	switch call.Hook {
	case lifecycle.Start, lifecycle.Resume:
		fmt.Fprintln(call.Output, "pretending to start", name)
		return plug.Effect{Detail: "container " + name}, nil
	case lifecycle.Pause:
		if s.director.role(call.Session).slowPause.Swap(false) {
			ctx, cancel := context.WithTimeout(ctx, slowPause)
			defer cancel()
			_, _ = s.director.runner.Await(ctx, call.Session, func(s *store.Session) bool { return s.End != "" })
		}
		fmt.Fprintln(call.Output, "pretending to stop", name)
		return plug.Effect{Detail: "snapshot " + name}, nil
	}
	fmt.Fprintln(call.Output, "pretending to remove", name)
	return plug.Effect{}, nil
}
