package main

import (
	"github.com/spf13/cobra"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/setup/config"
)

// withNoRedact gives a command the flag that turns masking off.
func (c *cli) withNoRedact(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.noRedact, "no-redact", false, "keep secrets as they are")
	return cmd
}

// redaction says how this command masks what is made to leave the machine.
func (c *cli) redaction(cfg config.Config) redact.Policy {
	return redact.Policy{Off: c.noRedact, Team: cfg.Redact}
}
