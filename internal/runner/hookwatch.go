package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/model"
)

const (
	// slowestReport is the longest that a running hook's new output stays out of the log.
	slowestReport = 30 * time.Second
	// reportLimit bounds the output in each such report.
	reportLimit = 2000
)

var errStopIsDue = errors.New("was cut short, so that the runner's stop fits its --stop-timeout")

// watchHook logs a slow hook's output as it comes, ever less often, and cuts it short if a stop needs the time.
func (w *worker) watchHook(ctx context.Context, h *hookRun) {
	r := w.runner
	began, stopping := time.Now(), r.stopping
	report := time.After(r.config.HoldupDelay)
	var outOfTime <-chan time.Time
	var last string
	for {
		select {
		case <-ctx.Done():
			return
		case <-stopping:
			stopping, outOfTime = nil, r.shareOfStop(h)
		case <-outOfTime:
			h.cancel(errStopIsDue)
		case <-report:
			report = time.After(min(max(r.config.HoldupDelay, time.Since(began)/4), slowestReport))
			if output := h.output.String(); !h.reported || output != last {
				h.reported, last = true, output
				w.reportHook(h, output)
			}
		}
	}
}

// shareOfStop yields when a hook has had its part of the time that a stop has left. The plugs
// before it, such as the one that stops a container, must still get their turn.
func (r *Runner) shareOfStop(h *hookRun) <-chan time.Time {
	left := time.Until(r.stopBy)
	switch {
	case r.stopBy.IsZero():
		return nil
	case h.Plug > 0:
		return time.After(left / 2)
	default:
		return time.After(left * 4 / 5)
	}
}

func (w *worker) reportHook(h *hookRun, output string) {
	end := plug.NewTail(reportLimit)
	fmt.Fprint(end, w.runner.secrets.ReplaceUnfinished(output))
	event := wire.Event{
		Type: model.RunnerHoldup, Cause: fmt.Sprintf("in the %s hook of %s", h.Hook, h.name),
		Plug: h.name, Hook: string(h.Hook), Content: wire.Text(end.String()),
	}
	w.post(func() { w.queueEdit(func(e *edit) { e.add(event) }) })
}
