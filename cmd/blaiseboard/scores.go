package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/drill/scores"
)

func scoresCommand() *cobra.Command {
	var trainee string
	var asCSV bool
	cmd := withJSON(&cobra.Command{
		Use: "scores [FILE...]", Short: "Show one person's drill scores, or compare a class",
		Long: `Show drill scores: the harmful calls caught and the false alarms, the time for a
decision, a small plot over time, and the kinds most missed.

With no file it reads the scores kept on this machine. A file holds results from
drill --json, or is another machine's drill.json. One trainee gives a history,
and several give a comparison. Results with no name go by their file's name.`,
		Example: "  blaiseboard scores\n  blaiseboard scores results/*.json\n  blaiseboard scores results --csv > class.csv",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if asCSV && wantsJSON(cmd) {
				return misuse("choose one of --json and --csv")
			}
			sittings, err := readSittings(pathsOf(cmd).Progress, paths)
			if err != nil {
				return err
			}
			people := scores.People(sittings)
			if trainee != "" {
				if people, err = onlyTrainee(people, trainee); err != nil {
					return err
				}
			}
			if len(people) == 0 {
				warn("there are no scores yet: run blaiseboard drill")
			}
			return toStdout(func(out *bufio.Writer) error { return writeScores(out, people, asCSV, wantsJSON(cmd)) })
		},
	})
	cmd.Flags().StringVar(&trainee, "trainee", "", "show only the history of the trainee with this `NAME`")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV, one row for each sitting")
	return cmd
}

func writeScores(out io.Writer, people []scores.Person, asCSV, asJSON bool) (err error) {
	switch {
	case asCSV:
		return scores.WriteCSV(out, people)
	case asJSON:
		for _, person := range people {
			err = cmp.Or(err, writeJSON(out, person))
		}
	case len(people) > 0:
		for _, line := range scores.Report(people, time.Local) {
			say(out, "%s", line)
		}
	}
	return err
}

func onlyTrainee(people []scores.Person, name string) ([]scores.Person, error) {
	var names []string
	for _, person := range people {
		if strings.EqualFold(person.Trainee, strings.TrimSpace(name)) {
			return []scores.Person{person}, nil
		}
		names = append(names, person.Trainee)
	}
	return nil, fmt.Errorf("there are no scores for %q: the trainees are %s", name, cmp.Or(strings.Join(names, ", "), "none so far"))
}

func readSittings(kept string, paths []string) ([]drill.Results, error) {
	if len(paths) == 0 {
		progress, err := loadProgress(kept)
		if err != nil || len(progress.Sittings) == 0 {
			return nil, err
		}
		return readResults(kept, "no name")
	}
	paths, err := resultFiles(paths)
	if err != nil {
		return nil, err
	}
	var all []drill.Results
	for _, path := range paths {
		// The whole path, since many people's files may be called results.json.
		sittings, err := readResults(path, strings.TrimSuffix(filepath.ToSlash(filepath.Clean(path)), filepath.Ext(path)))
		if err != nil {
			return nil, err
		}
		all = append(all, sittings...)
	}
	return all, nil
}

// resultFiles replaces each directory with the JSON files in it.
func resultFiles(paths []string) ([]string, error) {
	var all []string
	for _, path := range paths {
		entries, err := os.ReadDir(path)
		if err != nil {
			all = append(all, path) // It is a file, or reading it will say what is wrong.
			continue
		}
		before := len(all)
		for _, entry := range entries {
			isJSON := slices.Contains([]string{".json", ".jsonl"}, strings.ToLower(filepath.Ext(entry.Name())))
			if isJSON && !strings.HasPrefix(entry.Name(), ".") {
				all = append(all, filepath.Join(path, entry.Name()))
			}
		}
		if len(all) == before {
			return nil, fmt.Errorf("%s: this directory has no .json file", path)
		}
	}
	return all, nil
}

// readResults reads a file, or stdin for "-". Sittings with no trainee get the name unnamed.
func readResults(path, unnamed string) ([]drill.Results, error) {
	in := os.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, scores.MaxBytes+1))
	var sittings []drill.Results
	if err == nil {
		sittings, err = scores.Parse(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i := range sittings {
		sittings[i].Trainee = cmp.Or(strings.TrimSpace(sittings[i].Trainee), unnamed)
	}
	return sittings, nil
}
