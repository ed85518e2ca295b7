package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/ui/internal/termtest"
)

// gauge watches a program's raw output. Emulating a screen would cost more than what is measured.
type gauge struct {
	*termtest.Terminal
	tb      testing.TB
	mu      sync.Mutex
	written int
	waiting map[string]chan time.Time
}

// startGauge returns once the first frame is drawn, and says how long that took.
func startGauge(tb testing.TB, cmd *exec.Cmd, answerQueries bool) (*gauge, time.Duration) {
	g, start := &gauge{tb: tb, waiting: map[string]chan time.Time{}}, time.Now()
	drawn := g.expect("quit")
	g.Terminal = termtest.Open(tb, cmd, 200, 50)
	go func() {
		const overlap = 64 // A text may be split between two reads.
		for buf := make([]byte, 256<<10); ; {
			n, err := g.Read(buf[overlap:])
			if err != nil {
				return
			}
			if answerQueries && bytes.Contains(buf[overlap:overlap+n], []byte("\x1b[6n")) {
				g.Send("\x1b]11;rgb:0000/0000/0000\x1b\\\x1b[1;1R")
			}
			g.saw(buf[:overlap+n], n)
			copy(buf, buf[n:overlap+n])
		}
	}()
	return g, g.await(drawn).Sub(start)
}

func (g *gauge) saw(output []byte, fresh int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.written += fresh
	for text, at := range g.waiting {
		if bytes.Contains(output[max(0, len(output)-fresh-len(text)+1):], []byte(text)) {
			at <- time.Now()
			delete(g.waiting, text)
		}
	}
}

func (g *gauge) expect(text string) chan time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting[text] = make(chan time.Time, 1)
	return g.waiting[text]
}

func (g *gauge) await(drawn chan time.Time) time.Time {
	g.tb.Helper()
	select {
	case at := <-drawn:
		return at
	case <-time.After(time.Minute):
		g.tb.Fatal("it was never drawn")
		return time.Time{}
	}
}

// toPaint is the time from doing something until a text is drawn.
func (g *gauge) toPaint(text string, do func()) time.Duration {
	g.tb.Helper()
	drawn, start := g.expect(text), time.Now()
	do()
	return g.await(drawn).Sub(start)
}

// pressUntil presses a key again and again until a text is drawn.
func (g *gauge) pressUntil(key, text string) {
	drawn := g.expect(text)
	for range 6000 {
		g.Send(key)
		select {
		case <-drawn:
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
	g.tb.Fatal("it was never drawn")
}

// settle waits until the program has done its work, which is when it uses less than a tenth of a core.
func (g *gauge) settle() {
	const look = 200 * time.Millisecond
	for used := look; used > look/10; {
		before := g.cpuTime()
		time.Sleep(look)
		used = g.cpuTime() - before
	}
}

func (g *gauge) bytesWritten() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.written
}

// peakMB is the most memory that a process has had resident, or 0 once it has exited.
// The figure from wait would count the memory of the benchmark that forked it.
func peakMB(p *os.Process) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kB float64
	_, _ = fmt.Sscan(rest, &kB)
	return kB * 1024 / 1e6
}

func (g *gauge) cpuTime() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", g.Process.Pid))
	for _, thread := range threads {
		var ns int64
		_, err := fmt.Sscan(testkit.Read(g.tb, thread), &ns)
		testkit.Must(g.tb, err)
		total += time.Duration(ns)
	}
	if total == 0 {
		g.tb.Skip("this kernel does not give the CPU time of threads")
	}
	return total
}

func (g *gauge) descriptors() int {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", g.Process.Pid))
	testkit.Must(g.tb, err)
	return len(open)
}

func percentileMS(times []time.Duration, percent int) float64 {
	slices.Sort(times)
	return times[len(times)*percent/100].Seconds() * 1e3
}
