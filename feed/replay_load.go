package feed

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"blaiseboard/internal/logformat/logfile"
	"blaiseboard/internal/logformat/recording"
	"blaiseboard/model"
)

// untimed marks a frame whose time is not known.
const untimed = math.MinInt64

// Replay reads the files, and opens them at their first moment, or at their last for several logs of other agents.
func (f Files) Replay() (*Replay, error) {
	type loading struct {
		*tape
		*playback
	}
	r := &Replay{wake: make(chan struct{}, 1)}
	byKey := map[model.SessionKey]loading{}
	count := 0
	err := f.read(func(item *logfile.Item) {
		s, known := byKey[item.Key]
		if !known {
			s = loading{&tape{key: item.Key}, newPlayback(&r.store, item)}
			byKey[item.Key], r.sessions = s, append(r.sessions, s.tape)
		}
		noteAuthor(&r.authors, item)
		saved := item.Line.At.IsZero()
		// A saved log's object describes its end, and only its names hold from the start.
		if saved && item.Line.Kind == recording.Object && len(s.frames) == 0 {
			o := item.Object
			s.ending = &o
			item.Object = model.Object{ID: o.ID, Title: o.Title, AgentID: o.AgentID, AgentName: o.AgentName, Runner: o.Runner, Scripted: o.Scripted}
			s.take(item)
		} else if s.take(item) {
			s.addFrame(s.playback, item, count)
			count++
		}
	})
	if err == nil && count == 0 {
		err = errors.New("there is nothing to replay")
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	for _, s := range byKey {
		s.finish(s.playback)
	}
	r.order(count)
	// Sessions from an agent's own directory are months apart, so the first moment would show only one.
	isOwn := func(t *tape) bool { return len(t.frames) == 0 || !t.frames[0].base.Imported }
	if len(r.sessions) > 1 && !slices.ContainsFunc(r.sessions, isOwn) {
		r.position = r.Len() - 1
	}
	return r, nil
}

func (t *tape) addFrame(p *playback, item *logfile.Item, sequence int) {
	f := frame{moment: sequence, at: untimed, log: p.track.Bookmark()}
	isEvent := item.Line.Kind == recording.Event
	if at := item.Line.At; !at.IsZero() || isEvent && !item.Event.At.IsZero() {
		f.at = cmp.Or(at, item.Event.At).UnixNano()
	}
	sum := p.track.Summary()
	f.reason, f.tools, f.events, f.lastEvent = sum.Reason, sum.Tools, sum.Events, sum.LastEvent
	if n := len(t.frames); n > 0 {
		last := t.frames[n-1]
		f.at = max(f.at, last.at)
		if isEvent && routine(item.Event, sum.State) && len(last.base.Waiting) == 0 && last.base.State == sum.State &&
			last.base.Error == nil && len(last.base.Warnings) == 0 {
			f.base = last.base
		}
	}
	if f.base == nil {
		f.base = &model.Row{Summary: sum, Source: t.key.Source, Link: p.link}
	}
	t.frames = append(t.frames, f)
}

// routine events change no more of a quiet row than a frame holds.
func routine(e model.Event, state model.State) bool {
	switch e.Type {
	case model.AgentThinking, model.AgentToolResult, model.AgentMCPResult,
		model.ModelRequestStart, model.ModelRequestEnd:
		return !e.At.IsZero()
	case model.AgentMessage:
		return !e.At.IsZero() && state.Busy()
	case model.LogRecord:
		return true
	default:
		return e.Type.IsCall() && !e.At.IsZero()
	}
}

// finish lets the last frame know what a saved log's object said.
func (t *tape) finish(p *playback) {
	if p.ending == nil || len(t.frames) == 0 {
		return
	}
	p.track.Observe(*p.ending)
	last := &t.frames[len(t.frames)-1]
	last.base = &model.Row{Summary: p.track.Summary(), Source: t.key.Source, Link: p.link}
	last.reason = last.base.Reason
}

// order puts every session's frames on one clock.
func (r *Replay) order(count int) {
	start := int64(math.MaxInt64)
	for _, t := range r.sessions {
		if i := slices.IndexFunc(t.frames, func(f frame) bool { return f.at != untimed }); i >= 0 {
			start = min(start, t.frames[i].at)
			for j := range i {
				t.frames[j].at = t.frames[i].at
			}
		}
	}
	if r.timeless = start == math.MaxInt64; r.timeless {
		start = 0
	}
	type moment struct {
		*frame
		stop bool
		of   *tape
	}
	moments := make([]moment, 0, count)
	for _, t := range r.sessions {
		before := model.New
		for i := range t.frames {
			f := &t.frames[i]
			if f.at == untimed {
				f.at = start + int64(i)*int64(time.Second)
			}
			state := f.base.State
			if f.base.Unread || state == model.Unknown && f.base.Status == "" {
				state = model.New
			}
			stop := state != before && state != model.New && !state.Busy()
			// A call that asks and the idle that follows at once are one stop, which is at the idle.
			if i > 0 && state == before && moments[len(moments)-1].stop && f.base.Status != t.frames[i-1].base.Status {
				moments[len(moments)-1].stop = false
				stop = true
			}
			moments, before = append(moments, moment{f, stop, t}), state
		}
	}
	slices.SortFunc(moments, func(a, b moment) int { return cmp.Or(cmp.Compare(a.at, b.at), a.moment-b.moment) })
	r.times = make([]int64, len(moments))
	for i, m := range moments {
		m.moment, r.times[i] = i, m.at
		if m.stop {
			r.stops = append(r.stops, i)
			m.of.stops = append(m.of.stops, i)
		}
		// A recording's first list takes a few milliseconds to write down.
		if opening := m.base.Unread && m.at-start < int64(100*time.Millisecond); m.at == start || opening {
			r.position = i
		}
	}
	signal(r.wake)
}
