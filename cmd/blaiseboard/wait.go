package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/feed"
	"blaiseboard/internal/client"
	"blaiseboard/model"
)

const (
	exitNeedsAction exitCode = 3
	exitBudget      exitCode = 4
	exitOtherStop   exitCode = 5
	exitTimedOut    exitCode = 6
)

func (c *cli) waitCommand() *cobra.Command {
	var timeout time.Duration
	cmd := c.withJSON(&cobra.Command{
		Use: "wait SESSION", Short: "Block until a session stops, and exit with why", Args: takes(1, 1),
		Long: `Block while the session is new, queued, running or retrying. It waits out an outage.

Exit codes: 0 finished, 3 needs action, 4 budget reached, 5 any other stop, 6 timed out.`,
		Example: `  blaiseboard wait "$(blaiseboard new 'Fix the build')" --timeout 30m`,
		RunE: func(_ *cobra.Command, args []string) error {
			if timeout < 0 {
				return misuse("--timeout cannot be negative")
			}
			ctx := context.Background()
			if timeout > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout)
				defer cancel()
			}
			return c.wait(ctx, args[0])
		},
	})
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this `DURATION`, such as 30m (default never)")
	return cmd
}

func (c *cli) wait(ctx context.Context, id string) error {
	board, err := c.connect()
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
	row = follow(ctx, board.View(), row)
	if c.json {
		err = board.printReport(row)
	} else {
		say(os.Stdout, "%s: %s", row.State.Words(), row.Reason)
	}
	switch {
	case err != nil:
		return err
	case !stopped(row):
		warn("timed out")
		return exitTimedOut
	}
	code, named := map[model.State]error{model.Finished: nil, model.NeedsAction: exitNeedsAction, model.BudgetReached: exitBudget}[row.State]
	if !named {
		return exitOtherStop
	}
	return code
}

// readThroughOutage gives up on an address where nothing answers at all, which is most likely wrong.
func readThroughOutage(ctx context.Context, board *connection, id string) (*model.Row, error) {
	for delay, told := time.Second, ""; ; delay = min(2*delay, 30*time.Second) {
		row, err := board.Read(ctx, id)
		if failed := new(client.Error); !errors.As(err, &failed) || failed.Kind != client.Outage && failed.Kind != client.Throttled || ctx.Err() != nil {
			return row, err
		}
		if err.Error() != told {
			told = err.Error()
			warn(told + "; still trying")
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}

// stopped asks for proof: a row that may have missed events has not stopped.
func stopped(r *model.Row) bool {
	return r.Link.Current() && !r.Unread && !r.State.Busy() && r.State != model.New
}

func follow(ctx context.Context, view *feed.View, row *model.Row) *model.Row {
	if !stopped(row) {
		view.Follow(row.Key())
	}
	for !stopped(row) {
		select {
		case <-view.Changed():
		case <-view.Done():
			return row
		case <-ctx.Done():
			return row
		}
		for _, next := range view.Update().Rows {
			if next.Key() != row.Key() {
				continue
			}
			if next.Link.State == model.Stale && next.Link.Problem != row.Link.Problem {
				warn(fmt.Sprintf("%s; still trying", next.Link.Problem))
			}
			row = next
		}
	}
	return row
}
