package eventlog

import (
	"slices"

	"blaiseboard/model"
)

// Stage prepares one event of the history for [Track.Merge], and reports
// whether it is settled already.
func (t *Track) Stage(e model.Event) (entry Entry, known bool) {
	t.settled.Recall(&e, t.settledKeys)
	if key := e.Key(); t.settled.Has(key) {
		return Entry{key: key}, true
	}
	return t.store.Keep(e), false
}

// Read says what a batch of history amounts to.
type Read struct {
	// Whole is set on the batch that reaches the end of the history.
	Whole bool `json:"whole"`
	// Current is set when, besides, the stream has not dropped since the read began.
	Current bool `json:"current"`
}

// Merge takes in a stretch of history, oldest first. The history's order wins,
// and nothing that it lacks is dropped. Merge returns the part that was news:
// given just that, a track in the same state ends up the same.
func (t *Track) Merge(history []Entry, read Read) []Entry {
	t.Divert()
	from, old := t.overlap(history)
	merged, trailing := weaveBefore(t.weaveAfter(history, old), t.tail)
	same := 0
	for same < len(old) && same < len(merged) && old[same].key == merged[same].key && old[same].key != 0 {
		same++
	}
	t.fork, t.tail, t.shown, t.shownDiffers = nil, nil, nil, false
	if from+same < t.index.len() {
		t.refold(from+same, merged[same:])
	} else {
		t.applyAll(merged[same:])
	}
	if !read.Current {
		t.Divert()
	}
	t.applyAll(trailing)
	t.unread = t.unread && !read.Whole
	return merged[same:]
}

func (t *Track) applyAll(entries []Entry) {
	for i := range entries {
		t.apply(t.store.event(entries[i], t.shelf), &entries[i])
	}
}

// refold starts the reducer again, as the history has put an event before settled ones.
func (t *Track) refold(keep int, rest []Entry) {
	before, held, object := cursor{index: *t.index}, t.settled.Held(), t.Object()
	t.settled, t.index = &model.Session{}, &index{store: t.store}
	t.Observe(object)
	for i := range keep {
		entry := before.at(i)
		t.apply(t.store.event(entry, t.shelf), &entry)
	}
	t.applyAll(rest)
	for _, e := range held {
		t.Append(e)
	}
}

// overlap returns the settled entries from the first that the history mentions.
func (t *Track) overlap(history []Entry) (from int, old []Entry) {
	wanted := map[uint64]bool{}
	keyless := false
	for _, h := range history {
		if t.settled.Has(h.key) {
			wanted[h.key] = true
		}
		keyless = keyless || h.key == 0 && h.flags&flagQueued == 0
	}
	settled := cursor{index: *t.index}
	for from = t.index.len(); from > 0 && (len(wanted) > 0 || keyless); {
		from--
		// Events that cannot be told apart cannot be merged, so the history's replace them.
		if entry := settled.at(from); entry.key != 0 || !keyless {
			delete(wanted, entry.key)
			old = append(old, entry)
		}
	}
	slices.Reverse(old)
	return from, old
}

// locate finds each of others in base. A queued input matches nothing: it has no place yet.
func locate(base, others []Entry) (position map[uint64]int, inBase []bool) {
	position, inBase = make(map[uint64]int, len(others)), make([]bool, len(others))
	for i, e := range others {
		if e.key != 0 && e.flags&flagQueued == 0 {
			position[e.key] = i
		}
	}
	for _, e := range base {
		if i, found := position[e.key]; found && e.flags&flagQueued == 0 {
			inBase[i] = true
		}
	}
	return position, inBase
}

// weaveAfter adds the settled entries that the history lacks, each after the one that it followed.
// Those that nothing in the history followed may be newer than all of it, so they go by their times.
func (t *Track) weaveAfter(history, old []Entry) []Entry {
	if len(old) == 0 {
		return history
	}
	position, inHistory := locate(history, old)
	lacksFrom := len(old)
	for lacksFrom > 0 && !inHistory[lacksFrom-1] {
		lacksFrom--
	}
	merged := make([]Entry, 0, len(history))
	addLacking := func(i int) {
		for ; i < lacksFrom && !inHistory[i]; i++ {
			merged = append(merged, old[i])
		}
	}
	addLacking(0)
	sharedUpTo := len(merged)
	done := make([]bool, len(old))
	for _, h := range history {
		if i, found := position[h.key]; !found {
			merged = append(merged, h)
		} else if !done[i] && inHistory[i] {
			done[i] = true
			merged = append(merged, old[i])
			addLacking(i + 1)
			sharedUpTo = len(merged)
		}
	}
	if lacksFrom == len(old) {
		return merged
	}
	return slices.Concat(merged[:sharedUpTo], t.interleave(merged[sharedUpTo:], old[lacksFrom:]))
}

// interleave merges two runs that share no event by their times, and keeps the order of each.
// Where the times do not say, the history's comes first.
func (t *Track) interleave(history, live []Entry) []Entry {
	merged := make([]Entry, 0, len(history)+len(live))
	for len(history) > 0 && len(live) > 0 {
		if t.store.event(live[0], t.shelf).At.Before(t.store.event(history[0], t.shelf).At) {
			merged, live = append(merged, live[0]), live[1:]
		} else {
			merged, history = append(merged, history[0]), history[1:]
		}
	}
	return slices.Concat(merged, history, live)
}

// weaveBefore adds the live entries that the history lacks, each before the one
// that followed it. Those that nothing in the history followed are newer than it all.
func weaveBefore(history, tail []Entry) (merged, trailing []Entry) {
	position, inHistory := locate(history, tail)
	if !slices.Contains(inHistory, true) {
		return history, tail
	}
	next := 0
	for _, h := range history {
		if i, found := position[h.key]; found && h.flags&flagQueued == 0 {
			for ; next <= i; next++ {
				if !inHistory[next] {
					merged = append(merged, tail[next])
				}
			}
		}
		merged = append(merged, h)
	}
	return merged, tail[next:]
}
