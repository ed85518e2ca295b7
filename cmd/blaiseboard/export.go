package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"blaiseboard/internal/logformat/export"
	"blaiseboard/internal/sys/atomicfile"
	"blaiseboard/model"
)

func (c *cli) exportCommand() *cobra.Command {
	var options export.Options
	var format, session, output string
	cmd := &cobra.Command{
		Use: "export FILE... | - | SESSION", Short: "Write one session as JSON Lines or plain words", Args: takes(1, -1),
		Long: `Write one session, live or from files, as JSON Lines or as numbered plain words.
Either reads back with the same four answers.

--redact masks keys, tokens, passwords and e-mail addresses. It goes by patterns,
so read the result before you hand it on.`,
		Example: "  blaiseboard export shift.jsonl --session sesn_01 --format words --redact -o lesson.txt",
		RunE: func(_ *cobra.Command, args []string) error {
			if options.Words = format == "words"; !options.Words && format != "jsonl" {
				return misuse("--format is jsonl or words, not %q", format)
			}
			write := func(row *model.Row, log model.Log) error {
				if row.State == model.New {
					warn("that session has no events yet, so this export is no log to read back")
				}
				if output == "" {
					return toStdout(func(out *bufio.Writer) error { return export.Write(out, row.Summary, log, options) })
				}
				var text bytes.Buffer
				if err := export.Write(&text, row.Summary, log, options); err != nil {
					return err
				}
				return atomicfile.Write(output, text.Bytes())
			}
			if !namesSession(args) {
				return exportFrom(args, session, output, write)
			}
			board, row, err := c.readLive(args[0])
			if err != nil {
				return err
			}
			defer board.Close()
			return write(row, board.Log(row.Key()))
		},
	}
	cmd.Flags().StringVar(&format, "format", "jsonl", "write this `FORMAT`: jsonl or words")
	completeWith(cmd, "format", "jsonl", "words")
	cmd.Flags().StringVar(&session, "session", "", "of the sessions in the files, write the one with this `ID`")
	cmd.Flags().BoolVar(&options.Redact, "redact", false, "mask keys, tokens and e-mail addresses")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `FILE`, private to you (default stdout)")
	return cmd
}

func exportFrom(paths []string, session, output string, write func(*model.Row, model.Log) error) error {
	if target, err := os.Stat(output); err == nil && slices.ContainsFunc(paths, func(path string) bool {
		source, err := os.Stat(path)
		return err == nil && os.SameFile(source, target)
	}) {
		return misuse("%s is being read, so it cannot be the output", output)
	}
	return eachSession(files(paths), func(rows []*model.Row, logOf func(model.SessionKey) model.Log) error {
		var listing strings.Builder
		for _, r := range rows {
			if r.ID == session || session == "" && len(rows) == 1 {
				return write(r, logOf(r.Key()))
			}
			fmt.Fprintf(&listing, "\n  %s  %s", r.ID, strings.ReplaceAll(r.Title, "\n", " "))
		}
		return misuse("name one of these sessions with --session:%s", &listing)
	})
}
