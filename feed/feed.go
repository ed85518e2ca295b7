// Package feed brings sessions' events in, from live sources and from files,
// and takes the operator's commands out.
//
// A [Board] watches live sources, and a [Replay] plays files. Neither drops an
// event: a reader that falls behind gets one update for the whole burst.
package feed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"blaiseboard/feed/internal/archiver"
	"blaiseboard/feed/internal/live"
	"blaiseboard/feed/internal/playback"
	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/history/digest"
	"blaiseboard/model"
)

type (
	// Archive says where a board keeps what it reads. Several boards may share one.
	Archive = archive.Config
	// Source is the hosted service or a runner.
	Source = live.Source
	// Stopped describes a runner that is known not to run.
	Stopped = live.Stopped
	// View is one reader's place in a board's changes.
	View = live.View

	// Files names logs to read, in any form that people have.
	Files = playback.Files
	// Progress says how far the reading of files has come.
	Progress = playback.Progress
	// Replay plays files as a board.
	Replay = playback.Replay
	// Sessions is every session of some files, as its log leaves it.
	Sessions = playback.Sessions
	// Explained is a session as its log leaves it.
	Explained = playback.Explained
	// ThreadLogs is a session's log with its sub-agents' work in it.
	ThreadLogs = playback.ThreadLogs
)

// Options says what a board watches, and how.
type Options struct {
	Sources []Source
	// Since and Agent keep to sessions created since then, and of that agent's id or name.
	Since time.Time
	Agent string
	// ReadOnly refuses every command.
	ReadOnly bool
	// Archive, if it has a path, keeps what the board reads, so that later runs read only what has changed.
	Archive Archive
	// Recheck, if set, picks the rows of the archive whose histories are read again even if their
	// objects have not changed. A queued message leaves no sign in the object.
	Recheck func(*model.Row) bool
	// Record, if set, is the path of a recording to append to.
	Record string
	// OnCommand, if set, hears of each command that was tried, with its row as it was before.
	OnCommand func(cmd model.Command, before *model.Row, err error)
	// Warn, if set, hears of a long wait that a source asks for.
	Warn func(string)
}

// Board watches the sessions of its sources. It is safe for concurrent use.
type Board struct {
	*live.Board
	flush func(context.Context) error
}

// New checks the options and returns a board that has sent nothing yet.
func New(o Options) (*Board, error) {
	options := live.Options{
		Sources: o.Sources, Since: o.Since, Agent: o.Agent, ReadOnly: o.ReadOnly,
		Recheck: o.Recheck, Record: o.Record, OnCommand: o.OnCommand, Warn: o.Warn,
	}
	keeper := archiver.New(o.Archive, o.Warn)
	if o.Archive.Path != "" {
		options.Memory = keeper
	}
	board, err := live.New(options)
	if err != nil {
		return nil, err
	}
	if options.Memory == nil {
		return &Board{board, func(context.Context) error { return nil }}, nil
	}
	view := board.View()
	board.Attend(func(ctx context.Context, beat time.Duration) { keeper.Run(ctx, view, beat) })
	return &Board{board, func(ctx context.Context) error { return keeper.Flush(ctx, view) }}, nil
}

// Flush waits until the archive, if there is one, holds all that the board has read.
func (b *Board) Flush(ctx context.Context) error { return b.flush(ctx) }

// ReadThreads reads the own log of every sub-agent of a session. With an error it still returns all that could be read.
func (b *Board) ReadThreads(ctx context.Context, row *model.Row) (ThreadLogs, error) {
	logs := ThreadLogs{Log: b.Log(row.Key()), Read: map[string]model.Thread{}}
	if !row.HasThreadLogs() {
		return logs, nil
	}
	threads, err := b.Threads(ctx, row.Key())
	if err != nil {
		return logs, fmt.Errorf("its threads cannot be listed: %w", err)
	}
	var failures []error
	own := map[string]model.Events{}
	for _, thread := range threads {
		if thread.Parent == "" {
			continue // The primary thread's log is the session's.
		}
		events, err := b.ThreadLog(ctx, row.Key(), thread.ID)
		if err != nil {
			failures = append(failures, fmt.Errorf("the log of thread %s cannot be read: %w", thread.ID, err))
			continue
		}
		own[thread.ID], logs.Read[thread.ID] = events, thread
	}
	logs.Log = digest.NewJoint(logs.Log, own).Join(logs.Log)
	return logs, errors.Join(failures...)
}
