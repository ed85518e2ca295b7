package limits

import (
	"testing"
	"testing/fstest"

	"blaiseboard/internal/testkit"
)

func TestUsualLimitsLeaveTheRunsAlone(t *testing.T) {
	for _, l := range []Limits{{}, {Files: 1024}, {Files: 524288, Tasks: 63000, TasksInUse: 2000}} {
		p := l.Fit(32)
		testkit.Equal(t, []any{p.MaxRuns, p.Cause, p.Threads}, []any{32, "", 0})
	}
	testkit.Equal(t, Limits{Files: 1024, Tasks: 256}.Fit(32).Cause, "ulimit -u 256")
	testkit.Equal(t, Limits{Files: 256, Tasks: 4096}.Fit(32).Cause, "ulimit -n 256")
}

func TestTheTightestControlGroupCounts(t *testing.T) {
	root := fstest.MapFS{}
	for name, text := range map[string]string{
		"proc/self/cgroup": "1:name=systemd:/other\n0::/user.slice/runner.service\n",
		"sys/fs/cgroup/user.slice/runner.service/pids.max": "max\n",
		"sys/fs/cgroup/user.slice/pids.max":                "500\n",
		"sys/fs/cgroup/user.slice/pids.current":            "300\n",
	} {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	p := Limits{Tasks: 400}.withinGroups(root).Fit(32)
	testkit.Equal(t, []any{p.MaxRuns, p.Cause}, []any{2, "the control group's pids.max of 500"})
	testkit.Equal(t, Limits{Tasks: 150}.withinGroups(root), Limits{Tasks: 150})
}

func TestAPlanFitsItsFiles(t *testing.T) {
	for files := 256; files < 100_000; files += 97 {
		for _, runs := range []int{1, 32, 5000} {
			p := Limits{Files: files}.Fit(runs)
			if p.MaxRuns < 1 || p.MaxRuns > runs || p.Streams < 1 || p.Streams >= p.Connections || baseFiles+p.MaxRuns*filesPerRun+p.Connections > files {
				t.Fatalf("%d files and %d runs gave %+v", files, runs, p)
			}
		}
	}
}
