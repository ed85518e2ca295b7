package wordlog

import "container/heap"

// openCalls holds the calls that have no result yet. Its zero value is empty.
type openCalls struct {
	byID   map[string]openCall
	opened int
	// running and runningCustom hold the calls that do not wait. One that has ended stays until it comes to the top.
	running, runningCustom callQueue
}

type openCall struct {
	id     string
	order  int
	custom bool
	// waiting is set for a call that asked and has no verdict.
	waiting bool
}

func (o *openCalls) add(call openCall) {
	if o.byID == nil {
		o.byID = map[string]openCall{}
	}
	call.order = o.opened
	o.opened++
	o.put(call)
}

func (o *openCalls) put(call openCall) {
	o.byID[call.id] = call
	if !call.waiting {
		heap.Push(o.queue(call.custom), call)
	}
}

func (o *openCalls) queue(custom bool) *callQueue {
	if custom {
		return &o.runningCustom
	}
	return &o.running
}

// settle notes a call's verdict or result.
func (o *openCalls) settle(id string, stillRuns bool) {
	switch call := o.byID[id]; {
	case !stillRuns:
		delete(o.byID, id)
	case call.waiting:
		call.waiting = false
		o.put(call)
	}
}

// oldestRunning is the call that a result with no number belongs to. It is never one that still waits.
func (o *openCalls) oldestRunning(custom bool) string {
	for queue := o.queue(custom); queue.Len() > 0; heap.Pop(queue) {
		if call, isOpen := o.byID[(*queue)[0].id]; isOpen {
			return call.id
		}
	}
	return ""
}

// callQueue is a heap with the oldest on top, because calls may be allowed in any order.
type callQueue []openCall

func (h *callQueue) Len() int           { return len(*h) }
func (h *callQueue) Less(i, j int) bool { return (*h)[i].order < (*h)[j].order }
func (h *callQueue) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *callQueue) Push(call any)      { *h = append(*h, call.(openCall)) }

func (h *callQueue) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
