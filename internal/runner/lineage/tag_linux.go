package lineage

import (
	"hash/fnv"
	"sync"

	"golang.org/x/sys/unix"
)

// ownLimit is what the runner's user has. A tag is anything below it, so a runner that was itself started by an agent works too.
var ownLimit = sync.OnceValue(func() uint64 {
	limit, _ := limitOf(0)
	return limit
})

// limitOf fails for a process of another user.
func limitOf(pid int) (uint64, bool) {
	var limit unix.Rlimit
	err := unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit)
	return limit.Max, err == nil
}

// tagFor spreads marks over the upper half of what is left, which leaves room for a runner under an agent.
func tagFor(mark string) uint64 {
	top := min(ownLimit(), 1<<62)
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(mark))
	return top - min(top, 1+hash.Sum64()%(top/2+1))
}

// Tag tags a process that has not started any other yet. On a kernel that refuses, only its environment tells it apart.
func Tag(pid int, mark string) {
	tag := tagFor(mark)
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: tag, Max: tag}, nil)
}

// Bears reports whether a process descends from the command with this mark.
func Bears(pid int, mark string) bool {
	const roomForDistinctTags = 1 << 40
	limit, known := limitOf(pid)
	return known && ownLimit() >= roomForDistinctTags && limit == tagFor(mark)
}

func isTagged(limit uint64) bool { return limit < ownLimit() }
