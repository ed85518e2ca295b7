package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/agent/acpclient"
	"blaiseboard/internal/runner/config"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/docker"
	"blaiseboard/internal/runner/plug/host"
	"blaiseboard/internal/text/safetext"
)

func checkCommand() *cobra.Command {
	var startAgents bool
	cmd := &cobra.Command{
		Use: "check [FILE]", Short: "Check a blaise.yml, and list what it sets up", Args: cobra.MaximumNArgs(1),
		Long: `Check a blaise.yml, and list what it sets up.

With --agents it also sets one environment up, starts each agent there, and
prints what the agent offers and what it lacks. No agent is prompted. The
environment is then torn down.`,
		RunE: reportingFailure(func(cmd *cobra.Command, args []string) error {
			file, err := config.Load(append(args, defaultConfig)[0])
			if err != nil {
				return err
			}
			_, _, unset := file.Environment(os.LookupEnv)
			for _, name := range unset {
				cmd.PrintErrf("warning: %s is named in the file, and is not set here\n", name)
			}
			if _, err = fmt.Fprintln(cmd.OutOrStdout(), listing(file)+"The file is valid."); err != nil || !startAgents {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return checkAgents(ctx, file, cmd.OutOrStdout())
		}),
	}
	cmd.Flags().BoolVar(&startAgents, "agents", false, "start each agent, and print what it offers and what it lacks")
	return cmd
}

func listing(file config.File) string {
	var text strings.Builder
	for _, variable := range file.Env {
		fmt.Fprintln(&text, "env ", variable.Name)
	}
	for _, spec := range file.Setup {
		fmt.Fprintln(&text, strings.TrimSpace("plug "+spec.Use+" "+string(spec.With)))
	}
	for _, entry := range file.Agents {
		fmt.Fprintln(&text, "agent", entry.Name)
	}
	return text.String()
}

func checkAgents(ctx context.Context, file config.File, out io.Writer) error {
	if len(file.Agents) == 0 {
		return errors.New("the file names no agents: add some, like `agents: {claude: {command: claude-agent-acp}}`")
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	env, secrets, _ := file.Environment(os.LookupEnv)
	machine := host.Machine{Env: hostEnvironment(os.Getenv(config.TokenVariable), os.Getenv(config.StoreVariable) != "")}
	setup := runner.Config{
		Place: plug.Place{Machine: machine, Dir: dir, Env: env}, Secrets: secrets,
		Setup: file.Setup, Build: config.Builder(docker.Client{Host: machine, Runner: "check"}),
	}
	return runner.InTemporaryEnvironment(ctx, setup, func(ctx context.Context, place plug.Place, mask func(string) string) error {
		var failed []string
		for _, entry := range file.Agents {
			found, err := probe(ctx, entry, place)
			if err != nil {
				failed = append(failed, entry.Name)
			}
			fmt.Fprintln(out)
			for _, line := range describeFindings(entry.Name, found, err) {
				fmt.Fprintln(out, safetext.Line(mask(line)))
			}
		}
		if failed != nil {
			return fmt.Errorf("cannot use %s", strings.Join(failed, ", "))
		}
		return nil
	})
}

func probe(ctx context.Context, entry config.Agent, place plug.Place) (acpclient.Findings, error) {
	launcher, err := launcherOf(entry)
	if err != nil {
		return acpclient.Findings{}, err
	}
	return launcher.Probe(ctx, placeOf(entry, place))
}

func describeFindings(name string, found acpclient.Findings, failure error) []string {
	lines := []string{strings.TrimSuffix(name+": "+found.Identity, ": ")}
	add := func(label string, values ...string) {
		if len(values) > 0 {
			lines = append(lines, fmt.Sprintf("  %-7s %s", label, strings.Join(values, ", ")))
		}
	}
	add("offers", found.Offers...)
	add("auth", found.AuthMethods...)
	if len(found.Modes.Values) > 0 {
		add("mode", describeSetting(found.Modes))
	}
	for _, option := range found.Options {
		add("option", option.ID+": "+describeSetting(option))
	}
	for _, lack := range found.Lacks {
		add("lacks", lack)
	}
	if found.WhyUnasked != "" {
		add("warning", "it may act unasked: "+found.WhyUnasked)
	}
	if failure != nil {
		add("failed", failure.Error())
	}
	return lines
}

func describeSetting(setting acpclient.Setting) string {
	return setting.Current + " (of " + strings.Join(setting.Values, ", ") + ")"
}
