package runner

import (
	"fmt"
	"slices"
	"strings"

	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/intake"
)

func (r *Runner) findKind(matches func(agent.Kind) bool) (agent.Kind, bool) {
	i := slices.IndexFunc(r.config.Agents, matches)
	if i < 0 {
		return agent.Kind{}, false
	}
	return r.config.Agents[i], true
}

// requestedKind returns the agent that a new session asks for by id or by name, or the default one for "".
func (r *Runner) requestedKind(wanted string) (agent.Kind, error) {
	kind, found := r.findKind(func(k agent.Kind) bool { return wanted == "" || k.ID == wanted })
	if !found {
		kind, found = r.findKind(func(k agent.Kind) bool { return strings.EqualFold(k.Name, wanted) })
	}
	if !found {
		return kind, intake.NotFound("agent: this runner has no agent %.64q: it has %s", wanted, r.agentNames())
	}
	return kind, nil
}

// kindOf returns the agent that runs a stored session, which an earlier run with other agents may have made.
// A session never moves to another named agent, since that would hand its conversation to another vendor.
func (r *Runner) kindOf(stored agent.Profile) (agent.Kind, error) {
	hadName := stored.Program != ""
	kind, found := r.findKind(func(k agent.Kind) bool { return k.ID == stored.ID && (hadName || k.Name == stored.Name) })
	if !found && !hadName {
		// The command of --agent may have got a name in blaise.yml since.
		kind, found = r.findKind(func(k agent.Kind) bool { return k.Program != "" && k.Program == stored.Name })
	}
	switch usual := r.config.Agents[0]; {
	case found:
		return kind, nil
	case stored.Scripted, !hadName && usual.Program == "":
		return usual, nil
	}
	return agent.Kind{Profile: stored}, fmt.Errorf("this session's agent is %s, and the runner now has only %s: add it under agents in blaise.yml", stored.Name, r.agentNames())
}

func (r *Runner) agentNames() string {
	names := make([]string, len(r.config.Agents))
	for i, kind := range r.config.Agents {
		names[i] = kind.Name
	}
	return strings.Join(names, ", ")
}
