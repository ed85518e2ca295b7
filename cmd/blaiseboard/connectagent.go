package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/setup/config"
	"blaiseboard/model"
)

var agentNames = []string{"claude", "codex"}

func connectCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "connect claude|codex",
		Short: "Answer the Claude Code or Codex sessions in your other terminals",
		Long: `Let the board answer the prompts of an agent that runs in your other terminals.
It shows those sessions without this. Each terminal still asks, and the first
answer wins. It says what it will do, and asks first.`,
		Example: "  blaiseboard connect claude\n  blaiseboard connect codex --yes",
		Args:    takes(1, 1), ValidArgs: agentNames,
		RunE: func(_ *cobra.Command, args []string) error { return connectAgent(args[0], yes) },
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}

func connectAgent(name string, yes bool) error {
	connector, err := connectorFor(name)
	if err != nil {
		return err
	}
	say(os.Stdout, "To connect %s:", name)
	for _, step := range connector.Plan() {
		say(os.Stdout, "- %s", step)
	}
	switch {
	case yes:
	case !isTerminal(os.Stdin):
		return misuse("nothing was changed, since there is no terminal to ask in. Add --yes to do it")
	case !agrees(os.Stdin, os.Stderr):
		return errors.New("nothing was changed")
	}
	if err := connector.Connect(); err != nil {
		return err
	}
	say(os.Stdout, "Connected. 'blaiseboard disconnect %s' undoes it.", name)
	for _, obstacle := range connector.Examine(context.Background()).Off {
		warn(obstacle)
	}
	return nil
}

func agrees(in io.Reader, out io.Writer) bool {
	fmt.Fprint(out, "Go ahead? [y/N] ")
	line, _ := bufio.NewReader(in).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes"
}

func disconnectCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "disconnect claude|codex",
		Short: "Undo connect",
		Long:  "Undo connect. Running sessions go on, and their open prompts stay in their terminals.",
		Args:  takes(1, 1), ValidArgs: agentNames,
		RunE: func(_ *cobra.Command, args []string) error {
			connector, err := connectorFor(args[0])
			if err != nil {
				return err
			}
			if err := connector.Disconnect(); err != nil {
				return err
			}
			say(os.Stdout, "Disconnected. The board still shows %s's sessions, and only their terminals answer them.", model.AgentTitle(args[0]))
			return nil
		},
	}
}

func connectorFor(name string) (agent.Connector, error) {
	places := terminalsOf(config.FindPaths(""))
	if places.State == "" || places.Claude == "" && places.Codex == "" {
		return nil, errors.New("there is no home directory: set HOME")
	}
	for _, installed := range places.Agents() {
		if installed.Name() == name {
			return installed, nil
		}
	}
	return nil, misuse("%q is not an agent that can be connected: give %s", name, strings.Join(agentNames, " or "))
}
