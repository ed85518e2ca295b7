package main

import (
	"github.com/spf13/cobra"

	"blaiseboard/internal/sys/manual"
)

func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use: "manual DIR", Short: "Write the man pages into a directory", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: reportingFailure(func(cmd *cobra.Command, args []string) error { return manual.WriteManPages(cmd.Root(), args[0]) }),
	}
}
