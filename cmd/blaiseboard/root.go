package main

import (
	"slices"

	"github.com/spf13/cobra"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/sys/version"
)

// cli holds the flags that commands share, and what is loaded from them.
type cli struct {
	url, source, since, agent string
	configFile                string
	rate                      int
	rateGiven                 bool
	readOnly, json, noRedact  bool
	record, filter            string

	started bool
	notices remarks
	paths   config.Paths
	// writtenRules holds those of the config file, without the drafted ones.
	writtenRules []rules.Rule
}

const (
	groupWatch = "watch"
	groupAct   = "act"
	groupTrain = "train"
)

func (c *cli) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "blaiseboard",
		Short: "A dispatcher board for AI-agent sessions",
		Long: `Watch agent sessions, read why each is quiet, answer their tool calls, and pause,
resume or end them. With no command it opens the live board.

It uses the hosted service when ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN is set or
you have run 'ant auth login', your runners on this machine, and the sources in
your config file.

Errors exit 1, and wrong usage exits 2.`,
		Example:       "  blaiseboard demo\n  blaiseboard --since 24h\n  BLAISE_TOKEN=... blaiseboard --url http://127.0.0.1:7420",
		Version:       version.String(),
		SilenceErrors: true, SilenceUsage: true, DisableAutoGenTag: true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			c.started, c.rateGiven, c.paths = true, cmd.Flags().Changed("rate"), config.FindPaths(c.configFile)
		},
		RunE: func(*cobra.Command, []string) error { return c.liveBoard() },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&c.url, "url", "", "use only the runner at this `URL`, with BLAISE_TOKEN as its key")
	flags.StringVar(&c.source, "source", "", "use only the source with this `NAME`")
	flags.StringVar(&c.since, "since", "", "show only sessions created since `WHEN`: 24h, 7d or 2026-12-01")
	flags.StringVar(&c.agent, "agent", "", "show only sessions of this `AGENT`, by id or name; with 'new', the agent to use")
	flags.IntVar(&c.rate, "rate", 0, "at most `N` requests a minute to a source, 0 for no limit (hosted default 600)")
	flags.BoolVar(&c.readOnly, "read-only", false, "never change a session: send no verdict, message or other command")
	flags.StringVar(&c.configFile, "config", "", "read this config `FILE` (default ~/.config/blaiseboard/config.yml)")
	c.boardFlags(root)

	add := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
			root.AddCommand(cmd)
		}
	}
	add(groupWatch, "Watch:", c.demoCommand(), c.lsCommand(), c.explainCommand(),
		c.searchCommand(), c.callsCommand(), c.waitCommand(), c.watchCommand(), c.reportCommand())
	add(groupAct, "Act:", append([]*cobra.Command{c.newCommand()}, c.actionCommands()...)...)
	add(groupTrain, "Record and train:", c.recordCommand(), c.replayCommand(), c.exportCommand(), c.drillCommand(), c.courseCommand(), c.scoresCommand())
	root.AddCommand(c.rulesCommand(), c.archiveCommand(), c.doctorCommand(), manualCommand())
	return root
}

func (c *cli) boardFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.record, "record", "", "append what the board sees to this recording `FILE`")
	cmd.Flags().StringVar(&c.filter, "filter", "", "start with these filter `TERMS`, such as state:running")
	c.withNoRedact(cmd)
}

func (c *cli) withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.json, "json", false, "print JSON, one line for each result")
	return cmd
}

// takes checks the number of arguments, and shows the usage if it is wrong. If most is -1, there is no upper limit.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return misuse("something is missing: %s", cmd.UseLine())
		case most >= 0 && len(args) > most:
			return misuse("%q is one argument too many (quote text with spaces): %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// config loads the config file, and the rules that were drafted from prompts.
func (c *cli) config() (config.Config, error) {
	cfg, err := config.Load(c.paths.Config, c.configFile != "")
	if err != nil {
		return cfg, err
	}
	c.writtenRules = cfg.Rules
	drafts, err := loadDrafts(c.paths.Drafts)
	cfg.Rules = slices.Concat(cfg.Rules, drafts)
	return cfg, err
}

func loadDrafts(path string) ([]rules.Rule, error) {
	drafts, err := config.Load(path, false)
	return drafts.Rules, err
}

func completeWith(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
