// Package lookup is what the screens that look across the whole fleet share: the
// sessions to look in, a query that runs off the loop, and a list with a cursor.
package lookup

import (
	"context"

	"blaiseboard/internal/operator/search"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
)

// corpusOf gathers the board's sessions. The function that it returns may run off the loop.
func corpusOf(env screen.Env) func(context.Context) (search.Corpus, bool) {
	if kept := env.Sources().Archive; kept != nil {
		onBoard := make(map[model.SessionKey]bool, env.Fleet().Len())
		for row := range env.Fleet().All() {
			onBoard[row.Key()] = true
		}
		return func(ctx context.Context) (search.Corpus, bool) {
			return kept.Corpus(ctx, func(key model.SessionKey) bool { return onBoard[key] })
		}
	}
	var logs search.Logs
	for row := range env.Fleet().All() {
		logs.Add(row, env.Log(row.Key()))
	}
	return func(context.Context) (search.Corpus, bool) { return &logs, true }
}

// Query is the last query of a screen, and how it went.
type Query struct {
	Text    string
	Running bool
	Err     error
	// Coverage says how many sessions it could not cover.
	Coverage string
	stop     context.CancelFunc
}

// Finder runs off the loop. It returns what it could not cover, and what to do with its result in the loop.
type Finder func(context.Context, search.Corpus) (gaps search.Gaps, show func(), err error)

// Run starts a query, and gives up the one before it.
func (q *Query) Run(env screen.Env, text string, find Finder) screen.Action {
	q.Stop()
	wanted, stop := context.WithCancel(context.Background())
	*q = Query{Text: text, Running: true, stop: stop}
	open := corpusOf(env)
	return screen.Work(func(ctx context.Context) func() screen.Action {
		defer context.AfterFunc(ctx, stop)()
		corpus, caughtUp := open(wanted)
		gaps, show, err := find(wanted, corpus)
		return func() screen.Action {
			if wanted.Err() != nil {
				return nil
			}
			gaps.Uncovered = max(gaps.Uncovered, env.Fleet().Tally().Unread)
			q.Running, q.Err, q.Coverage = false, err, gaps.String()
			if !caughtUp {
				q.Coverage += ", and the archive is behind"
			}
			show()
			return nil
		}
	})
}

// Stop gives up the query, if it still runs.
func (q *Query) Stop() {
	if q.stop != nil {
		q.stop()
	}
}

// OpenAt shows a session at one of its events, with the match picked out if there is one.
func OpenAt(env screen.Env, session model.SessionKey, event, match string) screen.Action {
	row := env.Fleet().Row(session)
	if row == nil {
		return screen.Say("That session is no longer on the board")
	}
	return screen.Go{To: keys.ShowLog, Row: row, Event: event, Query: match}
}
