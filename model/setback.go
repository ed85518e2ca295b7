package model

import "slices"

// setbackBook holds what went wrong beside the main thread: in a sub-agent, or
// in a workflow run. The agent often takes further turns of its own after one,
// so a setback stands until a person makes a new request.
type setbackBook struct {
	// list is replaced and never changed, so copies may share it.
	list []string
	// over is set once a turn has ended since the last setback.
	over bool
}

func (b *setbackBook) add(text string) {
	b.over = false
	if !slices.Contains(b.list, text) {
		b.list = slices.Concat(b.list[max(0, len(b.list)-problemLimit+1):], []string{text})
	}
}

func (b *setbackBook) turnEnded() { b.over = true }

func (b *setbackBook) newRequest() {
	if b.over {
		*b = setbackBook{}
	}
}
