package backoff

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestTheWaitDoublesUpToItsLimitAndIsSpreadOut(t *testing.T) {
	policy := Policy{First: time.Second, Limit: 30 * time.Second}
	random := rand.New(rand.NewPCG(1, 1))
	for failures, longest := range map[int]time.Duration{0: time.Second, 1: 2 * time.Second, 4: 16 * time.Second, 5: 30 * time.Second, 9999: 30 * time.Second} {
		seen := map[time.Duration]bool{}
		for range 100 {
			wait := policy.Delay(failures, random.Uint64())
			seen[wait] = true
			if wait < longest/2 || wait > longest {
				t.Fatalf("after %d failures the wait is %s", failures, wait)
			}
		}
		if len(seen) < 90 {
			t.Errorf("after %d failures there are only %d different waits", failures, len(seen))
		}
	}
}
