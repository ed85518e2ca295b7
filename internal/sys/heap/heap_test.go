package heap

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"

	"blaiseboard/internal/testkit/wiretest"
)

func TestThePaceFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	Tune()
	tight.Store(false)
	for _, step := range []struct{ bytes, percent uint64 }{{0, mostPercent}, {200 << 20, usualPercent}, {200 << 20, tightPercent}, {0, mostPercent}} {
		if step.percent == tightPercent {
			Tighten()
		}
		kept := make([]byte, step.bytes)
		wiretest.Eventually(t, func() string {
			runtime.GC()
			pace := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(pace)
			return wiretest.Unless(pace[0].Value.Uint64() == step.percent, fmt.Sprint(pace[0].Value.Uint64(), "% with ", step.bytes))
		})
		runtime.KeepAlive(kept)
	}
}
