package schedule

import "time"

// operatorReserve is the part of the burst that only the operator may spend.
const operatorReserve = 0.25

// budget is a token bucket. A full bucket and a minute of refill together make
// the rate, so no minute can exceed it. With a rate of 0 it only counts.
type budget struct {
	burst, perSecond, tokens float64
	refilled                 time.Time
	// seconds counts the requests in each second of the last minute.
	seconds [60]struct {
		unix     int64
		requests int
	}
}

func newBudget(perMinute int, now time.Time) budget {
	b := budget{refilled: now}
	if perMinute > 0 {
		b.burst = max(1, float64(perMinute/10))
		b.perSecond = max(float64(perMinute)-b.burst, 1) / 60
		b.tokens = b.burst
	}
	return b
}

func (b *budget) refill(now time.Time) {
	if now.After(b.refilled) {
		b.tokens = min(b.burst, b.tokens+now.Sub(b.refilled).Seconds()*b.perSecond)
		b.refilled = now
	}
}

// wait is how long a request of this class must wait for its token.
func (b *budget) wait(class Class) time.Duration {
	need := 1.0
	if class != Operator {
		need += (b.burst - 1) * operatorReserve
	}
	if b.perSecond == 0 || b.tokens >= need {
		return 0
	}
	return time.Duration((need-b.tokens)/b.perSecond*float64(time.Second)) + time.Millisecond
}

func (b *budget) spend(now time.Time) {
	b.tokens--
	second := &b.seconds[now.Unix()%int64(len(b.seconds))]
	if second.unix != now.Unix() {
		second.unix, second.requests = now.Unix(), 0
	}
	second.requests++
}

func (b *budget) usedInLastMinute(now time.Time) int {
	used := 0
	for _, second := range b.seconds {
		if now.Unix()-second.unix < int64(len(b.seconds)) {
			used += second.requests
		}
	}
	return used
}
