package playback

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/logformat/logfile"
	"blaiseboard/internal/logformat/recording"
	"blaiseboard/model"
)

// untimed marks a step whose time is not known.
const untimed = math.MinInt64

// tape is one session of a replay.
type tape struct {
	key      model.SessionKey
	playback *playback
	journal  *eventlog.Journal
	// ending is the object that came with a saved log.
	ending *model.Object

	steps []step
	links []linkChange
	// standing is that after the last step, and previous that before it.
	standing, previous standing
	// ordered counts the steps that have a moment, and shown those up to the one that the last update gave.
	ordered, shown int
	// amended is set where the last step has changed since the last update.
	amended bool
	stops   []int
	// midTurn is the summary on show where that is of another agent at work, and abandoned is set while it shows as given up.
	midTurn   *model.Summary
	abandoned bool
}

// step is one change to a session. The journal has its content.
type step struct {
	at int64
	// sequence is its place in the files, and moment its place in the replay.
	sequence, moment int32
	stop, unread     bool
}

type linkChange struct {
	step int
	link model.Link
}

// standing is as much of a session as tells where it stopped.
type standing struct {
	state  model.State
	status model.SessionStatus
}

func newTape(store *eventlog.Store, first *logfile.Item) *tape {
	p := newPlayback(store, first)
	return &tape{key: first.Key, playback: p, journal: eventlog.NewJournal(p.track), standing: standing{state: model.New}}
}

// take reports whether the item made a step.
func (t *tape) take(item *logfile.Item, sequence, spacing int) bool {
	at := item.Line.At
	switch kind := item.Line.Kind; {
	case kind == recording.Event:
		if !t.journal.Append(item.Event, spacing) {
			return false
		}
		at = cmp.Or(at, item.Event.At)
	case kind == recording.Object && at.IsZero() && len(t.steps) == 0:
		// A saved log's object describes its end, and only its names hold from the start.
		o := item.Object
		t.ending = &o
		t.playback.track.Observe(model.Object{ID: o.ID, Title: o.Title, AgentID: o.AgentID, AgentName: o.AgentName, Abilities: o.Abilities, Scripted: o.Scripted})
		return false
	default:
		if kind == recording.Read {
			t.journal.Merged()
		}
		if !t.playback.take(item) {
			return false
		}
		t.journal.Step(spacing)
	}
	next := step{at: untimed, sequence: int32(sequence), unread: t.playback.track.Unread()}
	if !at.IsZero() {
		next.at = at.UnixNano()
	}
	t.addStep(next)
	return true
}

func (t *tape) addStep(next step) {
	n := len(t.steps)
	if n > 0 {
		next.at = max(next.at, t.steps[n-1].at)
	}
	if n == 0 || t.links[len(t.links)-1].link != t.playback.link {
		t.links = append(t.links, linkChange{n, t.playback.link})
	}
	if n == cap(t.steps) {
		t.steps = slices.Grow(t.steps, n) // Append would grow a long list by only a quarter.
	}
	t.steps, t.previous = append(t.steps, next), t.standing
	t.markStop()
}

// markStop says whether the session stopped at its last step.
func (t *tape) markStop() {
	now, n := t.playback.track.Standing(), len(t.steps)
	last := &t.steps[n-1]
	t.standing = standing{now.State, now.Status}
	if last.unread || now.State == model.Unknown && now.Status == "" {
		t.standing.state = model.New
	}
	switch state := t.standing.state; {
	case state != t.previous.state:
		last.stop = state != model.New && !state.Busy()
	case n > 1 && t.steps[n-2].stop && now.Status != t.previous.status:
		// A call that asks and the idle that follows at once are one stop, which is at the idle.
		t.steps[n-2].stop, last.stop = false, true
	}
}

// finish lets the last step know what a saved log's object said.
func (t *tape) finish() {
	if t.ending == nil || len(t.steps) == 0 {
		return
	}
	t.playback.track.Observe(*t.ending)
	t.journal.NoteFacts(len(t.steps) - 1)
	t.markStop()
	t.amended = true
}

func (t *tape) row(step int) *model.Row {
	link := t.links[sort.Search(len(t.links), func(i int) bool { return t.links[i].step > step })-1].link
	return &model.Row{Summary: t.journal.Summary(step), Source: t.key.Source, Link: link}
}

// rowAsOf is the row after a step, as it stands at a later time.
func (t *tape) rowAsOf(step int, now time.Time) *model.Row {
	row := t.row(step)
	t.midTurn, t.abandoned = nil, row.Abandoned(now)
	if !row.Can(model.RecordEveryStop) && row.State.Busy() {
		t.midTurn = new(row.Summary)
	}
	row.Summary = row.AsOf(now)
	return row
}

func (t *tape) abandonmentChanged(now time.Time) bool {
	return t.midTurn != nil && t.midTurn.Abandoned(now) != t.abandoned
}

// firstTime is that of the first step that has one.
func (t *tape) firstTime() int64 {
	if i := slices.IndexFunc(t.steps, func(s step) bool { return s.at != untimed }); i >= 0 {
		return t.steps[i].at
	}
	return untimed
}
