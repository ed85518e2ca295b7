package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/config"
)

func reportCommand() *cobra.Command {
	var shift string
	cmd := &cobra.Command{
		Use: "report", Short: "Write a handover in Markdown", Args: takes(0, 0),
		Long: `Write a handover in Markdown: what still waits, what failed, what is paused, your
notes, the rules in force, what was spent, and what was decided on this machine.
If a source cannot be read, the report says so, and it exits 1. Secrets are masked.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			chosen := selectionOf(cmd).wholeFleet()
			since, err := parseSince("--shift", shift)
			if err != nil {
				return err
			}
			board, err := chosen.connect(nil)
			if err != nil {
				return err
			}
			defer board.Close()
			handover := decisions.Handover{Now: time.Now(), Since: since, Silence: board.config.Silence, Redact: maskingOf(cmd, board.config)}
			if handover.Decisions, err = decisions.Read(chosen.paths.Decisions, since, warn); err != nil {
				return err
			}
			handover.Decisions = slices.DeleteFunc(handover.Decisions, func(d decisions.Decision) bool {
				return chosen.leavesOut(d.Source)
			})
			var rowsErr, runsErr error
			handover.Rows, rowsErr = board.ReadAll(context.Background())
			if rowsErr == nil || len(handover.Rows) > 0 {
				handover.FailedRuns, runsErr = board.FailedRuns(context.Background())
			}
			handover.LeftOut = chosen.leftOut()
			deskErr := readDesk(chosen, board.config.Rules, &handover)
			handover.Missing = errors.Join(rowsErr, runsErr, deskErr)
			_, err = fmt.Print(handover.Markdown())
			return errors.Join(err, handover.Missing)
		},
	}
	cmd.Flags().StringVar(&shift, "shift", "12h", "list the decisions since `WHEN`: 8h, 2d or a date")
	return withNoRedact(cmd)
}

// readDesk adds the notes and the rules to a handover.
func readDesk(chosen selection, written []rules.Rule, handover *decisions.Handover) error {
	attendant, err := desk.New(desk.Options{MarksPath: chosen.paths.Marks, DraftsPath: chosen.paths.Drafts, LoadRules: config.LoadDrafts, OnProblem: warn})
	var drafts []rules.Rule
	if err == nil {
		handover.Notes = slices.DeleteFunc(attendant.AllNotes(), func(n decisions.Note) bool { return chosen.leavesOut(n.Source) })
		drafts, err = attendant.Drafts()
	}
	handover.Rules = slices.DeleteFunc(slices.Concat(written, drafts), func(r rules.Rule) bool { return chosen.leavesOut(r.Source) })
	return err
}
