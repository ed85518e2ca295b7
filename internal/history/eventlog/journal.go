package eventlog

import (
	"slices"
	"sort"

	"blaiseboard/model"
)

// bytesPerStep makes a large event count as several steps, as it takes longer to read again.
const bytesPerStep = 4 << 10

// Journal notes the steps of a track, and can show the track as it was after any of them. It keeps a
// snapshot of the reducer now and then, and applies the events after it again. It is not safe for concurrent use.
type Journal struct {
	track *Track
	// steps holds each step's event. A step that is no event has the zero entry.
	steps     index
	snapshots []snapshot
	// due counts down to the next snapshot.
	due   int
	facts []facts
	// head is the step that was last shown, so that playing on costs only the events in between.
	head playhead
}

// snapshot is the track after one step. Its log leaves out the queued inputs, which the reducer has.
type snapshot struct {
	step    int
	reducer *model.Session
	log     Bookmark
}

// facts is what does not come as an event, from one step on.
type facts struct {
	step            int
	object          model.Object
	unread, deleted bool
}

type playhead struct {
	snapshot
	steps cursor
}

// NewJournal starts the journal of a track. From then on, append events only through the journal.
func NewJournal(track *Track) *Journal {
	return &Journal{track: track, steps: index{store: track.store}}
}

// Append is [Track.Append], and makes a step of an event that was news. Snapshots are at least spacing steps apart.
func (j *Journal) Append(e model.Event, spacing int) bool {
	t := j.track
	entry, known := t.Stage(e)
	logged := t.index.len() + len(t.shown)
	if known || !t.apply(e, &entry) {
		return false
	}
	if t.index.len()+len(t.shown) > logged+1 {
		j.due = 0 // It released queued inputs, which are no steps of their own.
	}
	if j.steps.len() == 0 {
		j.NoteFacts(0)
	}
	j.addStep(entry, spacing)
	return true
}

// Step makes a step of any other change to the track.
func (j *Journal) Step(spacing int) {
	j.NoteFacts(j.steps.len())
	j.addStep(Entry{}, spacing)
}

// Merged says that the track has merged some history, which cannot be done again from the steps.
func (j *Journal) Merged() { j.due = 0 }

// NoteFacts says that the track's session object holds from this step on.
func (j *Journal) NoteFacts(step int) {
	t := j.track
	j.facts = append(j.facts, facts{step: step, object: t.Object(), unread: t.unread, deleted: t.deleted})
}

func (j *Journal) addStep(entry Entry, spacing int) {
	j.steps.append(entry)
	j.due -= 1 + int(entry.size/bytesPerStep)
	if j.due > 0 {
		return
	}
	reducer, size := j.track.session().Snapshot()
	j.snapshots = append(j.snapshots, snapshot{step: j.steps.len() - 1, reducer: reducer, log: j.track.placed()})
	// A snapshot copies whatever is open, so the more that is, the rarer they must be.
	j.due = max(spacing, size)
}

// Summary says what was known after a step.
func (j *Journal) Summary(step int) model.Summary {
	reducer := j.moveTo(step).reducer
	known := &j.facts[sort.Search(len(j.facts), func(i int) bool { return j.facts[i].step > step })-1]
	reducer.Observe(known.object)
	reducer.SetUnread(known.unread)
	reducer.SetDeleted(known.deleted)
	return reducer.Summary()
}

// Log returns the events that were known after a step.
func (j *Journal) Log(step int) model.Log {
	head := j.moveTo(step)
	log := head.log
	log.held = head.reducer.Held()
	return log.Log()
}

func (j *Journal) moveTo(step int) *playhead {
	head := &j.head
	from := j.snapshots[sort.Search(len(j.snapshots), func(i int) bool { return j.snapshots[i].step > step })-1]
	if head.reducer == nil || head.step > step || head.step < from.step {
		head.snapshot = snapshot{step: from.step, reducer: from.reducer.Fork(), log: from.log}
		head.log.shown = slices.Clip(from.log.shown)
	}
	head.steps.index = j.steps
	for head.step < step {
		head.step++
		entry := head.steps.at(head.step)
		if entry.size > 0 && len(head.reducer.Apply(j.track.store.Event(entry))) > 0 {
			entry.flags &^= flagQueued
			head.log.shown = append(head.log.shown, entry)
		}
	}
	return head
}
