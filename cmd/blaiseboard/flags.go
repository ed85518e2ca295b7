package main

import (
	"github.com/spf13/cobra"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/setup/config"
)

// addGlobalFlags declares the flags that every command takes. Each reads those that it needs, with [pathsOf] or [selectionOf].
func addGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.String("url", "", "use only the runner at this `URL`, with BLAISE_TOKEN as its key")
	flags.String("source", "", "use only the source with this `NAME`")
	flags.String("since", "", "show only sessions created since `WHEN`: 24h, 7d or 2026-12-01")
	flags.String("agent", "", "show only sessions of this `AGENT`, by id or name; with 'new', the agent to use")
	flags.Int("rate", 0, "at most `N` requests a minute to a source, 0 for no limit (hosted default 600)")
	flags.Bool("read-only", false, "never change a session: send no verdict, message or other command")
	flags.String("config", "", "read this config `FILE` (default ~/.config/blaiseboard/config.yml)")
}

func textFlag(cmd *cobra.Command, name string) string {
	text, _ := cmd.Flags().GetString(name) // It is empty for a command that lacks the flag.
	return text
}

func isOn(cmd *cobra.Command, name string) bool {
	on, _ := cmd.Flags().GetBool(name) // It is off for a command that lacks the flag.
	return on
}

func pathsOf(cmd *cobra.Command) config.Paths { return config.FindPaths(textFlag(cmd, "config")) }

func withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("json", false, "print JSON, one line for each result")
	return cmd
}

func wantsJSON(cmd *cobra.Command) bool { return isOn(cmd, "json") }

func withNoRedact(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("no-redact", false, "keep secrets as they are")
	return cmd
}

func keepsSecrets(cmd *cobra.Command) bool { return isOn(cmd, "no-redact") }

// maskingOf says how a command masks what is made to leave the machine.
func maskingOf(cmd *cobra.Command, cfg config.Config) redact.Policy {
	return redact.Policy{Off: keepsSecrets(cmd), Team: cfg.Redact, Memory: new(redact.Memory)}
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

func completeWith(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
