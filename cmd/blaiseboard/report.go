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
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
)

func (c *cli) reportCommand() *cobra.Command {
	var shift string
	cmd := &cobra.Command{
		Use: "report", Short: "Write a handover in Markdown", Args: takes(0, 0),
		Long: `Write a handover in Markdown: what still waits, what failed, what is paused, your
notes, the rules in force, what was spent, and what was decided on this machine.
If a source cannot be read, the report says so, and it exits 1. Secrets are masked.`,
		RunE: func(*cobra.Command, []string) error {
			since, err := parseSince("--shift", shift)
			if err != nil {
				return err
			}
			board, err := c.connectToFleet()
			if err != nil {
				return err
			}
			defer board.Close()
			handover := decisions.Handover{Now: time.Now(), Since: since, Silence: board.config.Silence, Redact: c.redaction(board.config)}
			if handover.Decisions, err = decisions.Read(c.paths.Decisions, since, warn); err != nil {
				return err
			}
			handover.Decisions = slices.DeleteFunc(handover.Decisions, func(d decisions.Decision) bool {
				return c.leavesOut(d.Source)
			})
			var rowsErr, runsErr error
			handover.Rows, rowsErr = board.ReadAll(context.Background())
			if rowsErr == nil || len(handover.Rows) > 0 {
				handover.FailedRuns, runsErr = board.FailedRuns(context.Background())
			}
			handover.LeftOut = c.leftOut()
			deskErr := c.readDesk(&handover)
			handover.Missing = errors.Join(rowsErr, runsErr, deskErr)
			_, err = fmt.Print(handover.Markdown())
			return errors.Join(err, handover.Missing)
		},
	}
	cmd.Flags().StringVar(&shift, "shift", "12h", "list the decisions since `WHEN`: 8h, 2d or a date")
	return c.withNoRedact(cmd)
}

// leftOut says which sessions the flags keep a command from reading.
func (c *cli) leftOut() (phrases []string) {
	if c.since != "" {
		phrases = append(phrases, "sessions older than --since "+c.since)
	}
	if c.agent != "" {
		phrases = append(phrases, "sessions of any agent but --agent "+c.agent)
	}
	if c.source != "" {
		phrases = append(phrases, "sessions of any source but --source "+c.source)
	}
	return phrases
}

// leavesOut reports whether --source names another source. An item with no source belongs to all of them.
func (c *cli) leavesOut(source string) bool {
	return c.source != "" && source != "" && !strings.EqualFold(source, c.source)
}

// readDesk adds the notes and the rules to a handover.
func (c *cli) readDesk(handover *decisions.Handover) error {
	attendant, err := desk.New(desk.Options{MarksPath: c.paths.Marks, DraftsPath: c.draftsPath(), LoadRules: loadDrafts, OnProblem: warn})
	var drafts []rules.Rule
	if err == nil {
		handover.Notes = slices.DeleteFunc(attendant.AllNotes(), func(n decisions.Note) bool { return c.leavesOut(n.Source) })
		drafts, err = attendant.Drafts()
	}
	handover.Rules = slices.DeleteFunc(slices.Concat(c.writtenRules, drafts), func(r rules.Rule) bool { return c.leavesOut(r.Source) })
	return err
}
