package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"blaiseboard/internal/setup/sources"
	"blaiseboard/model"
)

func newCommand() *cobra.Command {
	create, budget := model.Command{Action: model.ActionNew}, "none"
	cmd := withJSON(&cobra.Command{
		Use: "new PROMPT|-", Short: "Start a session, and print its id", Args: takes(1, 1),
		Long: `Start a session, and print its id. The hosted service also needs --agent and
--environment, by id or name. A runner uses its first agent, unless --agent names
another. With several sources, name one with --source.`,
		Example: "  blaiseboard new 'Fix the build' --budget 0.50",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if create.Cap, err = model.ParseCap(budget); err != nil {
				return usageError{err}
			}
			if create.Text, err = textOrStdin(args[0]); err != nil {
				return err
			}
			return createSession(selectionOf(cmd), create, wantsJSON(cmd))
		},
	})
	cmd.Flags().StringVar(&budget, "budget", budget, "cap its spending at `DOLLARS`")
	cmd.Flags().StringVar(&create.Environment, "environment", "", "run it in this `ENVIRONMENT`, by id or name")
	cmd.Flags().StringVar(&create.Title, "title", "", "give it this `TITLE` (default the start of the prompt)")
	return cmd
}

func createSession(chosen selection, cmd model.Command, asJSON bool) error {
	cmd.Agent = chosen.agent
	ctx := context.Background()
	chosen.WithoutTerminals = chosen.Name == "" // No session can be made there, so it is never one of several to choose from.
	board, err := chosen.connect(nil)
	if err != nil {
		return err
	}
	defer board.Close()
	if len(board.sources) > 1 {
		return misuse("there are several sources (%s): name one with --source", sources.Names(board.sources))
	}
	if err := feedSource(board.sources[0]).Stated().WhyNot(model.Create); err != nil {
		return err
	}
	byID := strings.HasPrefix(cmd.Agent, "agent_") && strings.HasPrefix(cmd.Environment, "env_")
	if !feedSource(board.sources[0]).Stated().Can(model.ChooseAgent) && !byID {
		agents, environments, err := board.Choices(ctx, "")
		if err != nil && (cmd.Agent == "" || cmd.Environment == "") {
			return misuse("the hosted service needs --agent and --environment, and cannot list them: %w", err)
		}
		if cmd.Agent, err = pick("--agent", cmd.Agent, agents); err != nil {
			return err
		}
		if cmd.Environment, err = pick("--environment", cmd.Environment, environments); err != nil {
			return err
		}
	}
	receipt, err := board.Do(ctx, cmd)
	if err != nil {
		return fmt.Errorf("cannot create the session: %w", err)
	}
	if receipt.Caveat != "" {
		warn(receipt.Caveat)
	}
	if !asJSON {
		say(os.Stdout, "%s", receipt.Session.ID)
		return nil
	}
	row, err := board.Refresh(ctx, receipt.Session)
	if err != nil {
		return fmt.Errorf("created %s, but it cannot be read: %w", receipt.Session.ID, err)
	}
	return board.printReport(row)
}

// pick turns a name into an id. A value that matches no name is passed on as an id, and the platform checks it.
func pick(flag, given string, choices []model.Choice) (string, error) {
	var listing string
	var named []string
	for _, choice := range choices {
		listing += "\n  " + choice.ID + "  " + choice.Name
		if strings.EqualFold(choice.Name, given) {
			named = append(named, choice.ID)
		}
	}
	switch {
	case given == "":
		return "", misuse("the hosted service needs %s, one of:%s", flag, listing)
	case len(named) > 1:
		return "", misuse("several are named %q, so give %s an id:%s", given, flag, listing)
	case len(named) == 1:
		return named[0], nil
	}
	return given, nil
}
