package claudecode

import (
	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

// chain follows the links from each record to its parent. A rewind leaves no record of its
// own: the next request just names a parent from an earlier turn.
type chain struct {
	// turnOf holds the turn that each record belongs to. A transcript may write its history again.
	turnOf map[link]int
	// standing lists each session's turns that were not taken back, and counted how many it has had.
	standing map[*agentlog.Thread][]int
	counted  map[*agentlog.Thread]int
	// linked is set once a record has named a parent.
	linked bool
}

type link struct {
	thread *agentlog.Thread
	uuid   uint64
}

func newChain() chain {
	return chain{turnOf: map[link]int{}, standing: map[*agentlog.Thread][]int{}, counted: map[*agentlog.Thread]int{}}
}

func (c *chain) has(thread *agentlog.Thread, id string) bool {
	if id == "" {
		return false
	}
	_, known := c.turnOf[link{thread, model.KeyOf(id)}]
	return known
}

// add takes in a record that has been read.
func (c *chain) add(thread *agentlog.Thread, id string, record agentlog.Value) {
	if id == "" {
		return
	}
	c.linked = c.linked || record.Get("parentUuid").IsString()
	turn := thread.Turns()
	// A local command may stand between a rewind and the next request.
	if !thread.InTurn() && record.Get("type").Is("user") && !thread.Interrupted() {
		if earlier, known := c.turnOf[link{thread, model.KeyOf(record.Get("parentUuid").Str())}]; known {
			turn = earlier
		}
	}
	c.turnOf[link{thread, model.KeyOf(id)}] = turn
}

// follow takes back the turns that came after a new request's parent. A null parent is the session's start.
func (c *chain) follow(thread *agentlog.Thread, parent agentlog.Value) {
	last, known := c.turnOf[link{thread, model.KeyOf(parent.Str())}]
	if isStart := parent.IsNull() && c.linked; !known && !isStart {
		return
	}
	standing := c.standing[thread]
	for turn := c.counted[thread] + 1; turn <= thread.Turns(); turn++ {
		standing = append(standing, turn)
	}
	kept := len(standing)
	for kept > 0 && standing[kept-1] > last {
		kept--
	}
	thread.TakeBack(len(standing) - kept)
	c.standing[thread], c.counted[thread] = standing[:kept], thread.Turns()
}
