package main

import (
	"github.com/spf13/cobra"

	"blaiseboard/internal/sys/manual"
)

// manualCommand is for packagers.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use: "manual DIR", Short: "Write the man pages into a directory", Args: takes(1, 1), Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error { return manual.WriteManPages(cmd.Root(), args[0]) },
	}
}
