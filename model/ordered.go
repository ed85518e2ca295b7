package model

import (
	"iter"
	"maps"
	"slices"
)

// indexFrom is the length past which an ordered list keeps an index. Most are far shorter, and a map is costly.
const indexFrom = 16

// ordered holds items by id, oldest first. Finding, adding and removing one
// take the same time however many there are. The zero value is empty.
type ordered[T any] struct {
	slots []slot[T]
	index map[string]int
	count int
}

// slot is one place in an ordered list. Removing an item leaves a hole, until holes are the greater part.
type slot[T any] struct {
	id   string
	item T
	hole bool
}

func (o *ordered[T]) len() int { return o.count }

func (o *ordered[T]) clone() ordered[T] {
	return ordered[T]{slots: slices.Clone(o.slots), index: maps.Clone(o.index), count: o.count}
}

func (o *ordered[T]) position(id string) (int, bool) {
	if o.index != nil {
		i, found := o.index[id]
		return i, found
	}
	for i := range o.slots {
		if o.slots[i].id == id && !o.slots[i].hole {
			return i, true
		}
	}
	return 0, false
}

// find returns the item with this id, or nil. The pointer is good until the list next changes.
func (o *ordered[T]) find(id string) *T {
	i, found := o.position(id)
	if !found {
		return nil
	}
	return &o.slots[i].item
}

// put adds an item at the end, or replaces the one with this id where it stands.
func (o *ordered[T]) put(id string, item T) {
	if existing := o.find(id); existing != nil {
		*existing = item
		return
	}
	o.slots = append(o.slots, slot[T]{id: id, item: item})
	o.count++
	switch {
	case o.index != nil:
		o.index[id] = len(o.slots) - 1
	case len(o.slots) > indexFrom:
		o.compact()
	}
}

func (o *ordered[T]) remove(id string) {
	if i, found := o.position(id); found {
		o.punch(i)
		o.tidy()
	}
}

// removeIf removes each item for which gone is true.
func (o *ordered[T]) removeIf(gone func(*T) bool) {
	for i := range o.slots {
		if !o.slots[i].hole && gone(&o.slots[i].item) {
			o.punch(i)
		}
	}
	o.tidy()
}

func (o *ordered[T]) punch(i int) {
	delete(o.index, o.slots[i].id)
	o.slots[i] = slot[T]{hole: true}
	o.count--
}

func (o *ordered[T]) tidy() {
	if o.count*2 <= len(o.slots) {
		o.compact()
	}
}

func (o *ordered[T]) compact() {
	o.slots = slices.DeleteFunc(o.slots, func(s slot[T]) bool { return s.hole })
	o.index = nil
	if len(o.slots) <= indexFrom {
		return
	}
	o.index = make(map[string]int, len(o.slots))
	for i := range o.slots {
		o.index[o.slots[i].id] = i
	}
}

// all goes through the items, oldest first.
func (o *ordered[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := range o.slots {
			if !o.slots[i].hole && !yield(&o.slots[i].item) {
				return
			}
		}
	}
}

// newest returns the last item, or nil.
func (o *ordered[T]) newest() *T {
	for i := len(o.slots) - 1; i >= 0; i-- {
		if !o.slots[i].hole {
			return &o.slots[i].item
		}
	}
	return nil
}
