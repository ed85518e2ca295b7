//go:build realagents

package main

import (
	"net/http/httptest"
	"testing"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
	"blaiseboard/internal/testkit/realagents"
)

// The runner's guess at what an agent takes must hold for a real one, with its dozens of threads.
func TestRealAgentsFitAUserWithFewProcesses(t *testing.T) {
	p := rt.NewProject(t, "version: 1")
	mock := httptest.NewServer(&mockmodel.Model{})
	defer mock.Close()
	p.Env = append(p.Env, realagents.Prepare(t, p.Home, mock.URL)...)
	in := p.ListenLimited(1024, 256, "--agent", "PATH="+realagents.Bin(t)+":$PATH; echo 1 >>agents; claude-agent-acp; echo -1 >>agents")
	runOneTurnEach(in, 8)
	testkit.Contains(t, in.Log.String(), "max_runs=3")
	if most := mostAtOnce(p.Read("agents")); most < 1 || most > 6 {
		t.Errorf("%d agents lived at once", most)
	}
}
