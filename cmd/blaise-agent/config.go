package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
)

const defaultConfig = "blaise.yml"

//go:embed starter.yml
var starter []byte

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init", Short: "Write a starter blaise.yml in this directory", Args: cobra.NoArgs,
		RunE: reportingFailure(func(cmd *cobra.Command, _ []string) error {
			file, err := os.OpenFile(defaultConfig, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s is already there, and was left as it is", defaultConfig)
			}
			if err != nil {
				return err
			}
			_, err = file.Write(starter)
			if err := errors.Join(err, file.Close()); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Start the runner with: blaise-agent listen\n", defaultConfig)
			return err
		}),
	}
}
