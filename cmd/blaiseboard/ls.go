package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"blaiseboard/internal/operator/filter"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

func (c *cli) lsCommand() *cobra.Command {
	return c.withJSON(&cobra.Command{
		Use: "ls [TERM...]", Short: "List every session once, each with its history read",
		Long: `List every session in order of attention, each with its history read, then exit.
Terms narrow the list as the board's filter does: words, state:, agent:, source:,
tool: and cost>. If a source cannot be read, it prints the rest and exits 1.`,
		Example: "  blaiseboard ls state:needs_action\n  blaiseboard ls --json 'cost>5' '!state:terminated'",
		RunE: func(_ *cobra.Command, terms []string) error {
			wanted, err := filter.Parse(strings.Join(terms, " "))
			if err != nil {
				return usageError{err}
			}
			return c.ls(wanted)
		},
	})
}

func (c *cli) ls(wanted filter.Filter) error {
	board, err := c.connect()
	if err != nil {
		return err
	}
	defer board.Close()
	rows, readErr := board.ReadAll(context.Background())
	rows = slices.DeleteFunc(rows, func(r *model.Row) bool { return !wanted.Match(r) })
	slices.SortFunc(rows, (*model.Row).CompareAttention)
	if len(rows) == 0 && readErr == nil && !c.json {
		warn("no sessions")
	}
	err = toStdout(func(out *bufio.Writer) error {
		if !c.json {
			writeTable(out, rows, len(board.sources) > 1)
			return nil
		}
		for _, r := range rows {
			if err := writeReport(out, board.explained(r), len(board.sources) > 1); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return readErr
}

func writeTable(out io.Writer, rows []*model.Row, severalSources bool) {
	if len(rows) == 0 {
		return
	}
	screen, _, err := term.GetSize(int(os.Stdout.Fd()))
	titleWidth := 40
	if err == nil {
		titleWidth = max(12, min(titleWidth, (screen-64)/2))
	}
	table := [][]string{{"SESSION", "SOURCE", "STATE", "FOR", "COST", "TITLE", "AGENT", "WHY"}}
	for _, r := range rows {
		cost := "?"
		if r.Cost.Known {
			cost = r.Cost.Cents.String()
		}
		if r.Cap.Set {
			cost += "/" + r.Cap.Cents.String()
		}
		table = append(table, []string{
			r.ID, r.Source, r.State.Words(), humanize.Since(r.Since, time.Now()), cost, safetext.Cut(r.Title, titleWidth), safetext.Cut(r.Agent, 24), r.Reason,
		})
	}
	widths := make([]int, len(table[0]))
	for _, cells := range table {
		for i, cell := range cells {
			widths[i] = max(widths[i], safetext.Width(safetext.Line(cell)))
		}
	}
	for _, cells := range table {
		var line strings.Builder
		for i, cell := range cells {
			if heading := table[0][i]; (heading != "SOURCE" || severalSources) && (heading != "AGENT" || err != nil || screen >= 150) {
				line.WriteString(safetext.Fit(cell, widths[i]) + "  ")
			}
		}
		text := strings.TrimRight(line.String(), " ")
		if err == nil && screen > 0 {
			text = safetext.Cut(text, screen)
		}
		say(out, "%s", text)
	}
}
