package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/feed"
	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/review"
	"blaiseboard/internal/operator/search"
	"blaiseboard/internal/operator/search/archived"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/setup/sources"
	"blaiseboard/model"
)

const defaultSync = 10 * time.Second

// scope says what search, calls and rules test look at: some logs, or else the archive.
type scope struct {
	paths []string
	// sync is how long to spend on reading what has changed at the sources.
	sync time.Duration
}

func (s *scope) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.paths, "in", nil, "look in the logs at this `PATH`, and not in the archive; may be repeated")
	cmd.Flags().DurationVar(&s.sync, "sync", defaultSync, "first spend at most this `DURATION` fetching what has changed at the sources; 0 skips that")
}

// limit is how long to read the sources for. The sessions of other terminals are in no archive, so they are read even with no sync.
func (s scope) limit(hasArchive bool) time.Duration {
	if hasArchive {
		return cmp.Or(s.sync, defaultSync)
	}
	return s.sync
}

// corpusWork does a command's work. The corpus is closed when it returns.
type corpusWork func(search.Corpus, review.Authors) error

func (s scope) withCorpus(chosen selection, use corpusWork) error {
	authors := loggedAuthors(chosen.paths)
	if len(s.paths) > 0 {
		return withLogs(s.paths, authors, use)
	}
	cfg, err := chosen.paths.Load()
	if err != nil {
		return err
	}
	var notices remarks
	defer notices.print()
	where := archiveFor(chosen.paths, cfg, notices.add)
	kept := archive.New(where)
	defer kept.Close()
	hasArchive := where.Path != "" && !where.RowsOnly
	unarchived := new(search.Logs)
	if s.sync > 0 || !hasArchive || chosen.namesTerminals(cfg) {
		board, rows, err := syncSources(chosen, s.limit(hasArchive))
		switch {
		case errors.Is(err, sources.ErrNone) && hasArchive && kept.Exists():
			warn("there is no source to ask, so this covers only what the archive already holds")
		case err != nil:
			return err
		default:
			defer board.Close()
			if !hasArchive || board.Flush(context.Background()) != nil {
				return use(logsOf(board.Board, rows), authors.GivenBy)
			}
			unarchived = logsOf(board.Board, inTerminals(rows))
			if len(board.sources) == 1 && board.sources[0].InTerminals() && chosen.Name != "" {
				return use(unarchived, authors.GivenBy)
			}
		}
	}
	includes, err := chosen.within(kept, cfg)
	if err != nil {
		return err
	}
	return use(search.Joint{Index: archived.Corpus{Archive: kept, Includes: includes}, Others: unarchived}, authors.GivenBy)
}

// within keeps to the source that --source or --url names, since the archive holds the others too.
func (s selection) within(kept *archive.Archive, cfg config.Config) (func(model.SessionKey) bool, error) {
	if s.URL == "" {
		return func(key model.SessionKey) bool { return s.Name == "" || strings.EqualFold(s.Name, key.Source) }, nil
	}
	// Every runner at a URL has the same name, so only its identity tells it from the others.
	runner, err := s.resolve(cfg)
	if err != nil {
		return nil, err
	}
	stored, err := kept.Sessions(context.Background())
	own := map[model.SessionKey]bool{}
	for _, session := range stored {
		own[session.Key] = runner[0].Owns(session.Key.Source, session.Source)
	}
	return func(key model.SessionKey) bool { return own[key] }, err
}

func withLogs(paths []string, log *decisions.Authors, use corpusWork) error {
	sessions, err := files(paths).Sessions()
	if err != nil {
		return err
	}
	defer sessions.Close()
	var logs search.Logs
	for _, row := range sessions.Rows {
		logs.Add(row, sessions.Log(row.Key()))
	}
	return use(&logs, func(session model.SessionKey, call string) model.Author {
		return cmp.Or(log.GivenBy(session, call), sessions.GivenBy(session, call))
	})
}

// sync reads the sources for a while. One that fails is a warning, since what the archive holds can still be searched.
func syncSources(chosen selection, limit time.Duration) (*connection, []*model.Row, error) {
	board, err := chosen.wholeFleet().connect(nil)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	progress, read := newProgressLine(), 0
	err = board.ReadEach(ctx, func(newRows []*model.Row, listed int) {
		read += len(newRows)
		progress.show(fmt.Sprintf("Read %d of the %d sessions listed so far", read, listed))
	})
	progress.erase()
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		warn(fmt.Sprintf("the sources were not read to the end in %s, so more sessions may be missing than the count says. A longer --sync reads more", limit))
	case err != nil:
		warn(err.Error() + "\nWhat has happened at that source since it was last read is not covered.")
	}
	view := board.View()
	defer view.Detach()
	return board, view.Update().Rows, nil
}

func inTerminals(rows []*model.Row) []*model.Row {
	return slices.DeleteFunc(rows, func(row *model.Row) bool { return row.SourceID != model.LocalID })
}

func logsOf(b *feed.Board, rows []*model.Row) *search.Logs {
	var logs search.Logs
	for _, row := range slices.SortedFunc(slices.Values(rows), (*model.Row).CompareAttention) {
		logs.Add(row, b.Log(row.Key()))
	}
	return &logs
}

// searchableView lets the screens of a board search the archive.
type searchableView struct {
	*feed.Board
	archive *archive.Archive
	notices *remarks
}

// TakeNotice gives the screen the archive's news.
func (v searchableView) TakeNotice() string { return v.notices.takeUnshown() }

// Corpus returns the archive, once that has had a moment to catch up. It reports false where it has not.
func (v searchableView) Corpus(ctx context.Context, includes func(model.SessionKey) bool) (corpus search.Corpus, caughtUp bool) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	view := v.View()
	defer view.Detach()
	unarchived := slices.DeleteFunc(inTerminals(view.Update().Rows), func(row *model.Row) bool { return !includes(row.Key()) })
	return search.Joint{Index: archived.Corpus{Archive: v.archive, Includes: includes}, Others: logsOf(v.Board, unarchived)}, v.Flush(ctx) == nil
}
