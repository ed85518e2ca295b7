package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/feed"
	"blaiseboard/internal/client"
	"blaiseboard/internal/sys/backoff"
	"blaiseboard/model"
)

const (
	exitNeedsAction exitCode = 3
	exitBudget      exitCode = 4
	exitOtherStop   exitCode = 5
	exitTimedOut    exitCode = 6
)

// waiter says what wait waits for.
type waiter struct{ throughWorkers bool }

func waitCommand() *cobra.Command {
	var timeout time.Duration
	var w waiter
	cmd := withJSON(&cobra.Command{
		Use: "wait SESSION", Short: "Wait until a session stops; the exit code says why", Args: takes(1, 1),
		Long: `Block while the session is new, queued, running or retrying. It keeps waiting
through an outage.

Exit codes: 0 finished, 3 needs action, 4 budget reached, 5 any other stop, 6 timed out.`,
		Example: `  blaiseboard wait "$(blaiseboard new 'Fix the build')" --timeout 30m`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout < 0 {
				return misuse("--timeout cannot be negative")
			}
			ctx := context.Background()
			if timeout > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout)
				defer cancel()
			}
			return w.wait(ctx, selectionOf(cmd), args[0], wantsJSON(cmd))
		},
	})
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this `DURATION`, such as 30m (default never)")
	cmd.Flags().BoolVar(&w.throughWorkers, "through-workers", false, "keep waiting on a call that only a self-hosted worker can run")
	return cmd
}

func (w waiter) wait(ctx context.Context, chosen selection, id string, asJSON bool) error {
	board, err := chosen.naming(id).connect(nil)
	if err != nil {
		return err
	}
	defer board.Close()
	row, err := readThroughOutage(ctx, board, id)
	if err != nil && ctx.Err() != nil {
		warn("timed out before the session could be read")
		return exitTimedOut
	}
	if err != nil {
		return err
	}
	row = w.follow(ctx, board.View(), row)
	if asJSON {
		err = board.printReport(row)
	} else {
		say(os.Stdout, "%s: %s", row.State.Words(), row.Why())
	}
	switch {
	case err != nil:
		return err
	case !w.stopped(row):
		warn("timed out")
		return exitTimedOut
	case row.State == model.Finished:
		return nil
	case row.State == model.NeedsAction:
		return exitNeedsAction
	case row.State == model.BudgetReached:
		return exitBudget
	}
	return exitOtherStop
}

// readThroughOutage gives up on an address where nothing answers at all, which is most likely wrong.
func readThroughOutage(ctx context.Context, board *connection, id string) (*model.Row, error) {
	retry := backoff.Policy{First: time.Second, Limit: 30 * time.Second}
	var told client.Kind
	for failures := 0; ; failures++ {
		row, err := board.Read(ctx, id)
		var failed *client.Error
		if !errors.As(err, &failed) || ctx.Err() != nil || failed.Kind != client.Outage && failed.Kind != client.Throttled {
			return row, err
		}
		if failed.Kind != told {
			told = failed.Kind
			warn(err.Error() + "; still trying")
		}
		select {
		case <-time.After(retry.Delay(failures, rand.Uint64())):
		case <-ctx.Done():
		}
	}
}

// stopped is false for a row that may have missed events, whatever its state.
func (w waiter) stopped(r *model.Row) bool {
	if w.throughWorkers && onlyWorkersCanHelp(r) {
		return false
	}
	return r.Link.Current() && !r.Unread && !r.State.Busy() && r.State != model.New
}

func onlyWorkersCanHelp(r *model.Row) bool {
	needsSomeoneElse := func(c model.Call) bool { return c.Need() != model.NeedsWorker }
	return len(r.Waiting) > 0 && !slices.ContainsFunc(r.Waiting, needsSomeoneElse)
}

func (w waiter) follow(ctx context.Context, view *feed.View, row *model.Row) *model.Row {
	if !w.stopped(row) {
		view.Follow(row.Key())
		warnOfTrouble(&model.Row{}, row)
	}
	for !w.stopped(row) {
		select {
		case <-view.Changed():
		case <-view.Done():
			return row
		case <-ctx.Done():
			return row
		}
		for _, next := range view.Update().Rows {
			if next.Key() == row.Key() {
				warnOfTrouble(row, next)
				row = next
			}
		}
	}
	return row
}

// warnOfTrouble warns, once for each cause, of anything that may keep the wait from ending.
func warnOfTrouble(before, now *model.Row) {
	if now.Link.State == model.Stale && before.Link.State != model.Stale {
		warn(now.Link.Problem + "; still trying")
	}
	if now.Workers.Known && now.Workers.Polling == 0 && now.Workers != before.Workers {
		warn(now.Workers.String() + "; still waiting")
	}
}
