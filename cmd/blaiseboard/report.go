package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/internal/operator/decisions"
)

func (c *cli) reportCommand() *cobra.Command {
	var shift string
	cmd := &cobra.Command{
		Use: "report", Short: "Write a handover in Markdown", Args: takes(0, 0),
		Long: `Write a handover in Markdown: what still waits, what failed, what was spent, and
what was decided on this machine. If a source cannot be read, the report says so,
and it exits 1.`,
		RunE: func(*cobra.Command, []string) error {
			since, err := parseSince("--shift", shift)
			if err != nil {
				return err
			}
			board, err := c.connect()
			if err != nil {
				return err
			}
			defer board.Close()
			handover := decisions.Handover{Now: time.Now(), Since: since, Silence: board.config.Silence}
			if handover.Decisions, err = decisions.Read(c.paths.Decisions, since, warn); err != nil {
				return err
			}
			handover.Decisions = slices.DeleteFunc(handover.Decisions, func(d decisions.Decision) bool {
				return c.source != "" && !strings.EqualFold(d.Source, c.source)
			})
			handover.Rows, handover.Missing = board.ReadAll(context.Background())
			_, err = fmt.Print(handover.Markdown())
			return errors.Join(err, handover.Missing)
		},
	}
	cmd.Flags().StringVar(&shift, "shift", "12h", "list the decisions since `WHEN`: 8h, 2d or a date")
	return cmd
}
