//go:build unix

package desk_test

import (
	"context"
	"fmt"
	"syscall"
	"testing"
	"time"

	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	testkit.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkRulesAtRest runs a desk in real time, with 100 waiting calls that no rule answers.
func BenchmarkRulesAtRest(b *testing.B) {
	for _, count := range []int{500, 0} {
		b.Run(fmt.Sprintf("rules=%d", count), func(b *testing.B) {
			var options desk.Options
			for i := range count / 2 {
				options.Rules = append(options.Rules,
					rules.Rule{Verdict: model.Allow, Tool: "bash", Command: fmt.Sprintf("make target%d *", i)},
					rules.Rule{Verdict: model.Deny, Tool: "bash", Command: fmt.Sprintf("git push -f remote%d *", i)})
			}
			board := &rig{}
			for i := range 100 {
				board.rows = append(board.rows, asking(fmt.Sprint("s", i), fmt.Sprintf("git -C /srv/app%d log --oneline -n 20", i)))
			}
			ctx, cancel := context.WithCancel(b.Context())
			defer cancel()
			lookedOnce := make(chan struct{})
			options.Alert = func(string) error { close(lookedOnce); return nil }

			start := processorTime(b)
			attendant, err := desk.New(options)
			testkit.Must(b, err)
			go func() { _ = attendant.Run(ctx, board) }()
			<-lookedOnce
			atRest, since := processorTime(b), time.Now()
			for b.Loop() {
				time.Sleep(10 * time.Second)
			}
			b.ReportMetric(100*float64(processorTime(b)-atRest)/float64(time.Since(since)), "%core")
			b.ReportMetric((atRest-start).Seconds()*1000, "ms-first-look")
			b.ReportMetric(0, "ns/op")
		})
	}
}
