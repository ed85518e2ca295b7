package logfile

import (
	"blaiseboard/internal/logformat/recording"
	"blaiseboard/model"
)

const (
	batchBytes = 256 << 10
	batches    = 8
)

// Relay runs read in a goroutine of its own, and calls each for its items, in order, in the
// caller's. So parsing and using the items can run on two cores.
func Relay(read func(each func(*Item)) error, each func(*Item)) (err error) {
	full, free := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		free <- new(batch)
	}
	go func() {
		defer close(full)
		b := <-free
		err = read(func(item *Item) {
			if !b.add(item) {
				return
			}
			returned := b.returned
			full <- b
			if returned != nil {
				<-returned
			}
			b = <-free
		})
		full <- b
	}()
	for b := range full {
		b.drain(each)
		free <- b
	}
	return err
}

// batch holds copies of items.
type batch struct {
	entries []entry
	bytes   []byte
	// returned is set where the last event is too large to copy. The reader then waits
	// until it is closed before it uses that event's buffer again.
	returned chan struct{}
}

// entry is a smaller Item: few have an object, so that is behind a pointer.
type entry struct {
	key    model.SessionKey
	line   *recording.Line
	event  model.Event
	object *model.Object
}

// add reports whether the batch is full.
func (b *batch) add(item *Item) bool {
	const entryBytes = 64
	e := entry{key: item.Key, line: item.Line, event: item.Event}
	if item.Line.Kind == recording.Object {
		e.object = new(item.Object)
	}
	if len(item.Event.Raw) > batchBytes {
		b.entries, b.returned = append(b.entries, e), make(chan struct{})
		return true
	}
	if b.bytes == nil {
		b.bytes = make([]byte, 0, batchBytes)
	}
	from := len(b.bytes)
	b.bytes = append(b.bytes, item.Event.Raw...)
	e.event.Raw = b.bytes[from:len(b.bytes):len(b.bytes)]
	b.entries = append(b.entries, e)
	return len(b.bytes)+entryBytes*len(b.entries) >= batchBytes
}

func (b *batch) drain(each func(*Item)) {
	var item Item
	for i := range b.entries {
		e := &b.entries[i]
		item.Key, item.Line, item.Event = e.key, e.line, e.event
		if e.object != nil {
			item.Object = *e.object
		}
		each(&item)
	}
	clear(b.entries)
	if b.returned != nil {
		close(b.returned)
	}
	b.entries, b.bytes, b.returned = b.entries[:0], b.bytes[:0], nil
}
