package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
)

// BenchmarkNotices has one watcher announce so many calls of one session, through a command and its own lines.
func BenchmarkNotices(b *testing.B) {
	for _, count := range []int{300, 3000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			o := newOperator(b)
			o.configure("notify:\n  command: cat >>told.jsonl\n")
			s := o.host.Add("s", "", "running")
			w := o.watch()
			for i := range count {
				s.Emit(fmt.Sprintf("call c%d bash ask make %[1]d", i))
			}
			o.told(count)
			_, written, _ := strings.Cut(testkit.Read(b, fmt.Sprintf("/proc/%d/io", w.Process.Pid)), "wchar:")
			bytes, err := strconv.ParseFloat(strings.Fields(written)[0], 64)
			testkit.Must(b, err)
			w.signal(syscall.SIGTERM)
			testkit.Must(b, w.Wait())
			b.ReportMetric(float64((w.ProcessState.UserTime()+w.ProcessState.SystemTime())/time.Millisecond), "ms-cpu")
			b.ReportMetric(bytes/1e6, "MB-written")
			b.ReportMetric(0, "ns/op")
		})
	}
}
