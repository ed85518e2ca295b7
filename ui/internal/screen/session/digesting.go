package session

import (
	"context"

	"blaiseboard/internal/history/digest"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
)

const (
	// Up to onLoopEvents are digested before the next frame. Of more, that frame has the last tailEvents.
	onLoopEvents, tailEvents = 2000, 500
	// sliceEvents are digested off the loop between two reports of progress.
	sliceEvents = 50_000
)

// digesting is the state of digesting a long log off the loop.
type digesting struct {
	busy bool
	// read counts the events that are done.
	read int
	// logsEdition is that of the threads' logs which the subject's log was joined with.
	logsEdition int
}

// openLogs returns the subject's logs as they are now. Each serves one goroutine.
func (s *session) openLogs() (own, joined model.Log) {
	if s.Thread != "" {
		own = s.logs.read[s.Thread].Events()
		return own, own
	}
	own = s.Env.Log(s.Key)
	return own, s.logs.joint.Join(own)
}

// takeLog brings the subject up to date with its log.
func (s *session) takeLog() screen.Action {
	s.Own, s.Log = s.openLogs()
	s.digesting.logsEdition = s.logs.edition
	settled, old := digest.Settled(s.Log), s.Digest
	fits := old.Fits(s.Log)
	if !fits || settled-old.To > onLoopEvents {
		from := 0
		if settled > onLoopEvents {
			from = settled - tailEvents
		}
		s.replaceDigest(digest.New(from, s.Thread))
	}
	s.Digest.Read(s.Log, settled)
	if s.Row != nil && len(s.Digest.Heed(&s.Row.Summary)) > 0 {
		s.Edition++
	}
	switch {
	case s.Digest.From == 0 || s.digesting.busy:
		return nil
	case fits && old.From == 0:
		return s.digestOffLoop(old)
	}
	return s.digestOffLoop(digest.New(0, s.Thread))
}

func (s *session) replaceDigest(d *digest.Digest) {
	s.Digest = d
	s.Edition++
}

// digestOffLoop reads a slice of the log into a digest that no tab has.
func (s *session) digestOffLoop(whole *digest.Digest) screen.Action {
	_, log := s.openLogs()
	s.digesting.busy, s.digesting.read = true, whole.To
	return screen.Work(func(context.Context) func() screen.Action {
		whole.Read(log, min(whole.To+sliceEvents, digest.Settled(log)))
		return func() screen.Action { return s.digested(whole) }
	})
}

func (s *session) digested(whole *digest.Digest) screen.Action {
	s.digesting.busy = false
	if s.closed || s.Row == nil || s.Digest.From == 0 {
		return nil
	}
	// The slice may have come from a newer log than the last frame did.
	_, log := s.openLogs()
	switch {
	case !whole.Fits(log):
		return s.digestOffLoop(digest.New(0, s.Thread))
	case digest.Settled(log)-whole.To > tailEvents:
		return s.digestOffLoop(whole)
	}
	s.replaceDigest(whole)
	return screen.All{s.takeLog(), s.findWanted(), s.showMatch()}
}
