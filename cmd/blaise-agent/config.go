package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"blaiseboard/internal/runner/config"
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

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use: "check [FILE]", Short: "Check a blaise.yml, and list what it sets up", Args: cobra.MaximumNArgs(1),
		RunE: reportingFailure(func(cmd *cobra.Command, args []string) error {
			file, err := config.Load(append(args, defaultConfig)[0])
			if err != nil {
				return err
			}
			var report strings.Builder
			for _, variable := range file.Env {
				fmt.Fprintln(&report, "env ", variable.Name)
			}
			for _, spec := range file.Setup {
				fmt.Fprintln(&report, strings.TrimSpace("plug "+spec.Use+" "+string(spec.With)))
			}
			_, _, unset := file.Environment(os.LookupEnv)
			for _, name := range unset {
				cmd.PrintErrf("warning: %s is listed under env, and is not set here\n", name)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), report.String()+"The file is valid.")
			return err
		}),
	}
}
