package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/setup/sources"
	"blaiseboard/model"
)

// connection is a board for one command, with what it was made from.
type connection struct {
	*feed.Board
	sources []sources.Source
	config  config.Config
	remarks remarks
}

// connect makes a board that has sent nothing yet, and logs its decisions. One for the whole fleet uses the archive.
// adjust, if set, changes its options.
func (s selection) connect(adjust func(*feed.Options)) (*connection, error) {
	cfg, all, err := s.load()
	if err != nil {
		return nil, err
	}
	options, err := s.feedOptions(all)
	if err != nil {
		return nil, err
	}
	board := &connection{sources: all, config: cfg}
	if s.WithStopped && !cfg.Archive.Off {
		options.Archive = archiveFor(s.paths, cfg, board.remarks.add)
	}
	options.Warn = warn
	options.OnCommand = asDecisions(func(d decisions.Decision) {
		if err := decisions.Append(s.paths.Decisions, d); err != nil {
			warn(logFailure + ": " + err.Error())
		}
	})
	if adjust != nil {
		adjust(&options)
	}
	board.Board, err = feed.New(options)
	return board, err
}

// Close ends the board, and prints what it had to say.
func (b *connection) Close() error {
	defer b.remarks.print()
	return b.Board.Close()
}

// readLive reads the session that an argument names, where it could have been a file.
func (s selection) readLive(id string) (*connection, *model.Row, error) {
	board, row, err := s.read(id)
	if errors.Is(err, sources.ErrNone) {
		err = fmt.Errorf("%s: no such file, and no source to ask for such a session", id)
	}
	return board, row, err
}

// read connects, and reads one session. Close the board unless there is an error.
func (s selection) read(id string) (*connection, *model.Row, error) {
	board, err := s.naming(id).connect(nil)
	if err != nil {
		return nil, nil, err
	}
	row, err := board.Read(context.Background(), id)
	if err != nil {
		return nil, nil, errors.Join(err, board.Close())
	}
	return board, row, nil
}

const logFailure = "the decision log cannot be written"

// asDecisions turns each command that a board has carried out into a decision by this user, and passes it on.
func asDecisions(take func(decisions.Decision)) func(model.Command, *model.Row, error) {
	return func(cmd model.Command, before *model.Row, outcome error) {
		take(decisions.Of(cmd, before, outcome, userName(), time.Now()))
	}
}

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
}
