package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/history/digest"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
)

const (
	// rereadEvery is the rest between two requests for an open thread's log, while it works.
	rereadEvery = 5 * time.Second
	// rescanEvery is the rest between two scans of the session's whole log for an open thread's events.
	rescanEvery = 250 * time.Millisecond
)

// threadLogs holds the sub-agents' logs that have been read.
type threadLogs struct {
	// source is nil where there is none.
	source  screen.Remote
	read    map[string]*threadLog
	reading map[string]bool
	// endedAt is when the last read ended. A rest counts from there, so that slow reads do not run back to back.
	endedAt time.Time
	// triedRow is from the last read that was begun.
	triedRow *model.Row
	// joint adds what was read to the session's log. edition counts the changes to both.
	joint   digest.Joint
	edition int
	// joins numbers the joints that were begun, so that an older one is dropped.
	joins int
}

type threadLog struct {
	events model.Events
	// stoppedAfter counts the thread's turns when it was read, or is -1 where it was still working.
	stoppedAfter int
}

// Events is empty for a log that has not been read.
func (l *threadLog) Events() model.Events {
	if l == nil {
		return nil
	}
	return l.events
}

func newThreadLogs(env screen.Env) *threadLogs {
	return &threadLogs{source: env.Sources().Remote, read: map[string]*threadLog{}, reading: map[string]bool{}}
}

func (l *threadLogs) isCurrent(thread *facts.Thread) bool {
	log := l.read[thread.ID]
	return l.source != nil && log != nil && log.stoppedAfter == thread.Turns
}

// unreadThreads counts the sub-agents that may have made calls which no tab shows.
func (s *session) unreadThreads() (unread int) {
	if !s.Row.Can(model.ServeThreadLogs) || s.Thread != "" {
		return 0
	}
	for _, thread := range s.Digest.Threads.List {
		if !thread.IsRun && !s.logs.isCurrent(thread) {
			unread++
		}
	}
	return unread
}

func (s *session) openThread(id string) screen.Action {
	child := newSession(s.Env, s.Key, id, s.logs)
	child.parent = s
	s.logs.endedAt, s.logs.triedRow = time.Time{}, nil
	return screen.Push{Screen: child}
}

// keepThreadCurrent reads an open thread's log, and reads it again as the thread goes on.
func (s *session) keepThreadCurrent() screen.Action {
	if s.parent == nil || s.logs.reading[s.Thread] {
		return nil
	}
	thread, logs := s.parent.Digest.Threads.Find(s.Thread), s.logs
	switch {
	case !s.Row.Can(model.ServeThreadLogs) || logs.source == nil:
		if !s.scanIsDue() {
			return nil
		}
		// A replay may have gone back to before the thread began. Its log must then become empty.
		thread = cmp.Or(thread, &facts.Thread{ID: s.Thread})
	case thread == nil || logs.isCurrent(thread) || s.Env.Wall().Sub(logs.endedAt) < rereadEvery:
		return nil
	}
	return s.readThreads([]*facts.Thread{thread}, nil)
}

func (s *session) scanIsDue() bool {
	switch scanned := s.logs.triedRow; {
	case scanned == s.Row:
		return false
	case scanned == nil, s.Row.Events < scanned.Events:
		return true // After a seek back, a rest would leave later events on show.
	}
	return s.Env.Wall().Sub(s.logs.endedAt) >= rescanEvery
}

func (s *session) readAllThreads() screen.Action {
	var threads []*facts.Thread
	for _, thread := range cmp.Or(s.parent, s).Digest.Threads.List {
		if !thread.IsRun && !s.logs.isCurrent(thread) && !s.logs.reading[thread.ID] {
			threads = append(threads, thread)
		}
	}
	switch {
	case len(threads) == 0 || !s.Row.Can(model.ServeThreadLogs):
		return screen.Say("There is no thread left to read")
	case s.logs.source == nil:
		return screen.Fail{Err: errors.New("this log does not hold its sub-agents' own logs")}
	}
	count := humanize.Count(len(threads), "thread")
	return screen.All{screen.Say("Reading " + count + "…"), s.readThreads(threads, screen.Say("Read "+count))}
}

// readThreads reads logs one after another, off the loop. Where the source has none to give, it picks them out of the session's.
func (s *session) readThreads(threads []*facts.Thread, done screen.Action) screen.Action {
	logs, key, sessionLog := s.logs, s.Key, s.Env.Log(s.Key)
	fetches := s.Row.Can(model.ServeThreadLogs) && logs.source != nil
	logs.triedRow = s.Row
	wanted := map[string]*threadLog{}
	for _, thread := range threads {
		logs.reading[thread.ID], wanted[thread.ID] = true, &threadLog{stoppedAfter: thread.Turns}
		if thread.State.Busy() {
			wanted[thread.ID].stoppedAfter = -1
		}
	}
	source := logs.source
	return screen.Work(func(ctx context.Context) func() screen.Action {
		var err error
		read := map[string]*threadLog{}
		for id, log := range wanted {
			if !fetches {
				log.events = digest.OwnLog(sessionLog, id)
			} else if log.events, err = source.ThreadLog(ctx, key, id); err != nil {
				done = screen.Fail{Err: fmt.Errorf("the log of thread %s cannot be read: %w", id, err)}
				break
			}
			read[id] = log
		}
		return func() screen.Action { return s.join(wanted, read, fetches, done) }
	})
}

// join places the threads' work in the session's log off the loop. Only then do the logs count as read.
func (s *session) join(wanted, read map[string]*threadLog, fetched bool, done screen.Action) screen.Action {
	logs, sessionLog := s.logs, s.Env.Log(s.Key)
	all := map[string]model.Events{}
	for id, log := range read {
		logs.read[id] = &threadLog{events: log.events, stoppedAfter: -1}
	}
	for id, log := range logs.read {
		if fetched {
			all[id] = log.events
		}
	}
	logs.joins++
	number := logs.joins
	return screen.Work(func(context.Context) func() screen.Action {
		joint := digest.NewJoint(sessionLog, all)
		return func() screen.Action {
			for id := range wanted {
				delete(logs.reading, id)
				if read[id] != nil {
					logs.read[id] = read[id]
				}
			}
			if number == logs.joins {
				logs.joint = joint
			}
			logs.edition++
			logs.endedAt = s.Env.Wall()
			return screen.All{done, cmp.Or(s.parent, s).Refresh(), s.Refresh()}
		}
	})
}
