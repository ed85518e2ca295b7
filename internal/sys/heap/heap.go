// Package heap fits the garbage collector to a board, whose heap is small at
// first, and must not double once it holds thousands of sessions.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// headroom is the least garbage that is worth a collection.
	headroom = 12 << 20
	// leastPercent keeps a large heap from doubling between collections.
	leastPercent, mostPercent = 20, 600
)

// Tune sets the collector's pace, and sets it again after each collection. GOGC turns it off.
func Tune() {
	if os.Getenv("GOGC") == "" {
		retune(struct{}{})
	}
}

func retune(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percentFor(live[0].Value.Uint64() + live[1].Value.Uint64()))
	runtime.AddCleanup(new(*int), retune, struct{}{})
}

func percentFor(live uint64) int {
	return int(min(max(100*headroom/max(live, 1), leastPercent), mostPercent))
}
