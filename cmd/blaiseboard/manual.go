package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"blaiseboard/internal/version"
)

// manualCommand is for packagers.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use: "manual DIR", Short: "Write the man pages into a directory", Args: takes(1, 1), Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := os.MkdirAll(args[0], 0o755); err != nil {
				return err
			}
			return doc.GenManTree(cmd.Root(), &doc.GenManHeader{Section: "1", Source: "blaiseboard " + version.String()}, args[0])
		},
	}
}
