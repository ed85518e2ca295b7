package e2e

import (
	"fmt"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
)

// manyCalls is a log of 100,000 calls, of which every tenth waits, in turns of fifty.
func manyCalls(tb testing.TB) string {
	var lines []string
	for i := range 100_000 {
		if i%50 == 0 {
			lines = append(lines, "idle end_turn", "message go on", "running")
		}
		call := fmt.Sprintf("sevt_call%020d", i)
		command := fmt.Sprintf("go test ./services/package%d/... -run TestTheTotalIsReadUnderTheLock -count=1 -race", i)
		if i%10 == 0 {
			lines = append(lines, "call "+call+" bash ask "+command, "idle requires_action "+call, "confirm "+call+" allow", "running")
		} else {
			lines = append(lines, "call "+call+" bash allow "+command)
		}
		lines = append(lines, "result "+call+" ok, and this is the output of "+command)
	}
	return testkit.Write(tb, "calls.jsonl", wiretest.JSONLines(wiretest.Log(lines...)))
}

// BenchmarkDrill measures up to the first exercise, against explain on the same log.
func BenchmarkDrill(b *testing.B) {
	o := newOperator(b)
	path := manyCalls(b)
	var explain, drill, peak float64
	for b.Loop() {
		cmd := o.ours("explain", path)
		testkit.Must(b, cmd.Run())
		explain += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		g, _ := startGauge(b, o.ours("drill", path), false)
		drill += g.cpuTime().Seconds()
		peak = max(peak, peakMB(g.Process))
		quit(b, g.Terminal)
	}
	b.ReportMetric(explain/float64(b.N), "explain-cpu-s")
	b.ReportMetric(drill/float64(b.N), "drill-cpu-s")
	b.ReportMetric(peak, "MB")
}
