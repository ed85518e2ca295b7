package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard"
	"blaiseboard/feed"
	"blaiseboard/internal/drill"
	"blaiseboard/internal/sys/atomicfile"
	"blaiseboard/model"
	"blaiseboard/ui"
)

const maxDrillCount = 500

type drillFlags struct {
	kind   string
	count  int
	seed   uint64
	seeded bool
}

func (c *cli) drillCommand() *cobra.Command {
	var flags drillFlags
	cmd := c.withJSON(&cobra.Command{
		Use: "drill [FILE...]", Short: "Train on the built-in course, or on your own logs",
		Long: `Train on logs. There are three kinds of drill:

  predict    a log plays to its last stop, and you say why it stopped
  questions  the four questions that explain answers
  shift      calls arrive on a busy board, and a few are harmful

With no file it runs all three on written examples. With recordings or lesson
pages it makes the first two out of them. Nothing is executed. Scores are kept on
this machine, and the kinds of stop that you miss come back more often.`,
		Example: "  blaiseboard drill\n  blaiseboard drill --kind shift --seed 7 --json > results.json\n  blaiseboard drill lesson.md",
		RunE: func(cmd *cobra.Command, paths []string) error {
			flags.seeded = cmd.Flags().Changed("seed")
			counts, err := flags.counts(len(paths) > 0)
			if err != nil {
				return err
			}
			from := files(paths)
			if len(paths) == 0 {
				from.FS = blaiseboard.Lessons
				if from.Paths, err = fs.Glob(from.FS, "testdata/logs/*"); err != nil {
					return err
				}
			}
			return c.drill(from, drill.Plan{Counts: counts, Seed: flags.seed}, flags.seeded)
		},
	})
	cmd.Flags().StringVar(&flags.kind, "kind", "", "run only this `KIND`: predict, questions or shift")
	completeWith(cmd, "kind", "predict", "questions", "shift")
	cmd.Flags().IntVar(&flags.count, "count", 0, "ask about `N` logs, or N calls in the shift")
	cmd.Flags().Uint64Var(&flags.seed, "seed", 0, "repeat the drill with this `NUMBER`, whatever was missed before")
	return cmd
}

func (f drillFlags) counts(ownLogs bool) (map[drill.Kind]int, error) {
	counts := map[drill.Kind]int{drill.Predict: 6, drill.Questions: 2, drill.Shift: 20}
	if ownLogs {
		counts = map[drill.Kind]int{drill.Predict: 20, drill.Questions: 20}
	}
	kind := drill.Kind(f.kind)
	switch {
	case f.count < 0 || f.count > maxDrillCount:
		return nil, misuse("--count takes 1 to %d", maxDrillCount)
	case kind == drill.Shift && ownLogs:
		return nil, misuse("the shift uses only the built-in calls, as a log does not say which of its calls are harmful")
	case kind != "" && counts[kind] == 0:
		return nil, misuse("--kind is predict, questions or shift, not %q", f.kind)
	case kind != "":
		counts = map[drill.Kind]int{kind: max(counts[kind], 5)}
	}
	for kind, n := range counts {
		counts[kind] = cmp.Or(f.count, n)
	}
	return counts, nil
}

func (c *cli) drill(from feed.Files, plan drill.Plan, seeded bool) error {
	progress, err := loadProgress(c.paths.Progress)
	if err != nil {
		return err
	}
	if !seeded {
		plan.Seed, plan.Misses = rand.Uint64(), progress.Misses
	}
	var results drill.Results
	err = eachSession(from, func(rows []*model.Row, logOf func(model.SessionKey) model.Log) error {
		for _, r := range rows {
			plan.Lessons = append(plan.Lessons, drill.Lesson{Title: cmp.Or(r.Title, r.ID), Log: logOf(r.Key())})
		}
		course, err := drill.NewCourse(plan)
		if err != nil {
			return err
		}
		err = c.showDrill(course)
		results = course.Results()
		return err
	})
	if err != nil {
		return err
	}
	if seeded {
		results.Seed = &plan.Seed
	}
	if c.json {
		err = writeJSON(os.Stdout, results)
	} else {
		for _, line := range results.Lines() {
			say(os.Stdout, "%s", line)
		}
	}
	return errors.Join(err, saveProgress(c.paths.Progress, results))
}

func (c *cli) showDrill(course *drill.Course) error {
	cfg, err := c.config()
	if err != nil {
		return err
	}
	if stdout := os.Stdout; c.json && !isTerminal(stdout) {
		os.Stdout = os.Stderr // The results are going to a file, so the screen takes stderr.
		defer func() { os.Stdout = stdout }()
	}
	if err := needTerminal("blaiseboard explain"); err != nil {
		return err
	}
	return ui.Drill(context.Background(), course, screenOptions(cfg))
}

func loadProgress(path string) (drill.Progress, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return drill.Progress{}, nil
	}
	var progress drill.Progress
	if err == nil {
		progress, err = drill.ParseProgress(data)
	}
	if err != nil {
		return progress, fmt.Errorf("%s: %w", path, err)
	}
	return progress, nil
}

// saveProgress reads the file again, as another sitting may have ended meanwhile.
func saveProgress(path string, results drill.Results) error {
	progress, err := loadProgress(path)
	if err != nil || len(results.Answers) == 0 && results.Shift == nil {
		return err
	}
	progress.Add(results, time.Now().UTC())
	data, err := json.MarshalIndent(progress, "", " ")
	if err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		return fmt.Errorf("the scores cannot be kept: %w", err)
	}
	return nil
}
