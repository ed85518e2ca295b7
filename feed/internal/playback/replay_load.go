package playback

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"blaiseboard/internal/logformat/logfile"
	"blaiseboard/model"
)

const (
	// openAfter is how long [Files.OpenReplay] waits for the whole of its files.
	openAfter = 100 * time.Millisecond
	// seekSteps is about how many steps a seek may take again, shared among the sessions.
	seekSteps                 = 16 << 10
	leastSpacing, mostSpacing = 16, 1024
)

// loading is the reading of a replay's files.
type loading struct {
	stop context.CancelFunc
	// percent is -1 while the size of the files is not known.
	percent atomic.Int64
	// begun is closed at the first step, and done once err is set.
	begun, done chan struct{}
	err         error
}

// Replay reads the files, and opens them at their first moment, or at their last for several logs of other agents.
func (f Files) Replay() (*Replay, error) { return f.load().open(nil) }

// OpenReplay is [Files.Replay] that returns after a moment, however large the files are. It reads the
// rest in the background, so Warn and Progress may be called later. [Replay.CatchUp] adds it to the replay.
func (f Files) OpenReplay() (*Replay, error) { return f.load().open(time.After(openAfter)) }

func (r *Replay) open(impatient <-chan time.Time) (*Replay, error) {
	select {
	case <-r.loading.done:
	case <-impatient:
	}
	select {
	case <-r.loading.done:
	case <-r.loading.begun:
	}
	if _, _, _, err := r.CatchUp(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// CatchUp adds the moments that have been read in the background, which may renumber the others. It returns the
// moment at which to open, the percentage that has been read or -1, and at the end whatever went wrong.
func (r *Replay) CatchUp() (opening, percent int, done bool, err error) {
	select {
	case <-r.loading.done:
		done, err = true, r.loading.err
	default:
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.whole:
	case done:
		for _, t := range r.sessions {
			t.finish()
		}
		r.order()
		r.whole = true
	case r.steps > 4*len(r.times):
		r.order() // It goes through every step, so it must grow rarer.
	}
	return r.opening, int(r.loading.percent.Load()), done, err
}

func (f Files) load() *Replay {
	ctx, stop := context.WithCancel(context.Background())
	r := &Replay{wake: make(chan struct{}, 1), byKey: map[model.SessionKey]*tape{}}
	l := &r.loading
	l.stop, l.begun, l.done = stop, make(chan struct{}), make(chan struct{})
	l.percent.Store(-1)
	report := f.Progress
	f.Progress = func(p Progress) {
		if p.AllBytes > 0 {
			l.percent.Store(min(100, 100*p.Bytes/p.AllBytes))
		}
		if report != nil {
			report(p)
		}
	}
	go func() {
		defer close(l.done)
		var last *tape
		l.err = f.read(logfile.Reader{Cancel: ctx.Done()}, func(item *logfile.Item) {
			r.mu.Lock()
			defer r.mu.Unlock()
			if ctx.Err() == nil {
				last = r.take(last, item)
			}
		})
		if l.err == nil && r.steps == 0 {
			l.err = errors.New("there is nothing to replay")
		}
	}()
	return r
}

// take returns the item's tape, which is most often that of the item before. The lock is held.
func (r *Replay) take(t *tape, item *logfile.Item) *tape {
	if t == nil || t.key != item.Key {
		t = r.byKey[item.Key]
	}
	if t == nil {
		t = newTape(&r.store, item)
		r.byKey[item.Key], r.sessions = t, append(r.sessions, t)
	}
	noteAuthor(&r.authors, item)
	spacing := min(max(seekSteps/len(r.sessions), leastSpacing), mostSpacing)
	if t.take(item, r.steps, spacing) {
		r.steps++
		if r.steps == 1 {
			close(r.loading.begun)
		}
	}
	return t
}
