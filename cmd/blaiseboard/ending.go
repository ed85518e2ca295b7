package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"blaiseboard/internal/operator/policy"
	"blaiseboard/model"
)

// finalCommand is end or delete, which cannot be undone.
func finalCommand(use, short string, action model.Action) *cobra.Command {
	var yes, force bool
	cmd := withJSON(&cobra.Command{Use: use, Short: short, Args: takes(1, 1), RunE: func(cmd *cobra.Command, args []string) error {
		if !yes {
			return misuse("%s cannot be undone. %s Add --yes to do it", action, whatGoes(selectionOf(cmd), args[0], action))
		}
		err := act(cmd, args[0], model.Command{Action: action, Force: force})
		switch unfinished, is := errors.AsType[*model.TeardownError](err); {
		case !is:
			return err
		case unfinished.CanRetry:
			return fmt.Errorf("%w. Run this again to try once more, or add --force to give it up", err)
		default:
			return fmt.Errorf("%w. Add --force to give it up", err)
		}
	}})
	cmd.Flags().BoolVar(&yes, "yes", false, "confirm that it cannot be undone; without it, say what would go")
	cmd.Flags().BoolVar(&force, "force", false, "give up a runner's teardown that fails or hangs, and leave what it holds")
	return cmd
}

// whatGoes says what an end or a delete would do. Of a session that cannot be read it says what holds for any.
func whatGoes(chosen selection, id string, action model.Action) string {
	cmd := model.Command{Action: action}
	board, row, err := chosen.read(id)
	if err != nil {
		return policy.Warning(cmd, &model.Row{})
	}
	defer board.Close()
	sentences := []string{policy.Warning(cmd, row)}
	if row.Can(model.RunEnvironment) {
		sentences = append(sentences, policy.Consequences(action, board.Foretell(context.Background(), row.Key()))...)
	}
	return strings.Join(sentences, " ")
}
