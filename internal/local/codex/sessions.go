package codex

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/local/codex/daemon"
	"blaiseboard/internal/local/process"
)

func (c *Codex) sessionsIn(v view) []agent.Session {
	if len(v.holders) == 0 {
		return nil
	}
	terminals, programs := c.locks.terminals()
	var sessions []agent.Session
	for _, id := range slices.Sorted(maps.Keys(v.holders)) {
		log := v.logs[id]
		session := agent.Session{ID: id, Log: log.path, Directory: log.directory, Version: log.version, Resume: []string{"codex", "resume", id}}
		if slices.ContainsFunc(terminals, func(t terminal) bool { return t.pid == v.holders[id] }) {
			session.Process = v.holders[id]
		}
		switch thread, loaded := v.thread(id); {
		case log.isSubAgent, loaded && (thread.Parent != "" || thread.Ephemeral):
			continue
		case loaded:
			session.Directory, session.Version = thread.Directory, thread.Version
			session.Began = process.Began(v.holders[id])
			v.describe(&session, thread)
		case log.path == "":
			continue // Before its first prompt, nothing says where it is or whose.
		default:
			v.describeFromOutside(&session, log)
		}
		// Where even the holder is not among the programs, a terminal could be missing from them too.
		if canFindTerminals && log.ofTerminal && session.Process == 0 && slices.Contains(programs, v.holders[id]) {
			session.Detached = !slices.ContainsFunc(terminals, func(t terminal) bool { return t.mayHave(session) })
		}
		sessions = append(sessions, session)
	}
	c.escalations.addTo(sessions, v.logs)
	pairTerminals(sessions, terminals)
	return sessions
}

// describeFromOutside is for a session of which there is only a lock and a log.
func (v view) describeFromOutside(session *agent.Session, log header) {
	off := cmp.Or(v.trouble, outside)
	if session.Process != 0 || log.isExec {
		off = outside
	}
	session.UnderRunner = log.underRunner && session.Process == 0
	session.NoAnswer, session.NoSend, session.NoPause = off, off, off
	session.Status, session.Why = agent.Alive, "its log cannot tell a call that waits from one that runs"
	if log.id == "" {
		session.Status, session.Why = agent.Unknown, "the first line of its log was not understood"
	}
}

var statuses = map[daemon.Activity]agent.Status{
	daemon.Idle: agent.Idle, daemon.Working: agent.Working, daemon.Waiting: agent.Waiting, daemon.NotUnderstood: agent.Unknown,
}

// describe is for a session that the daemon has loaded.
func (v view) describe(session *agent.Session, main daemon.Thread) {
	session.Status, session.Since = statuses[main.Activity], main.Since
	if v.unloaded[main.ID] {
		session.NoSend = unloaded
	}
	if main.Pending {
		// A row that said "answer in its terminal" for a few milliseconds would ring twice.
		session.Status = agent.Working
	}
	for _, thread := range v.family(main) {
		asks, why := asksOf(thread)
		for _, ask := range asks {
			session.Waits = append(session.Waits, ask.Wait)
		}
		switch {
		case why != "":
			session.Status, session.Why = agent.Waiting, why
		case thread.Activity == daemon.NotUnderstood && session.Status != agent.Waiting:
			session.Status, session.Why = agent.Unknown, "Codex gave a status that was not understood"
		}
	}
	slices.SortStableFunc(session.Waits, func(a, b agent.Wait) int { return a.Opened.Compare(b.Opened) })
}

const canFindTerminals = runtime.GOOS == "linux"

// mayHave is true for a terminal in the session's directory, and for one whose arguments name it or may lead elsewhere.
func (t terminal) mayHave(session agent.Session) bool {
	return t.directory == session.Directory || slices.ContainsFunc(t.arguments, func(argument string) bool {
		return argument == session.ID || argument == "--all" || strings.HasPrefix(argument, "-C") || strings.HasPrefix(argument, "--cd")
	})
}

// pairTerminals finds the terminal of each session that the daemon holds, which the daemon does not say.
// It is certain enough only where the terminal names the session, or a directory has one of each.
func pairTerminals(sessions []agent.Session, terminals []terminal) {
	take := func(session *agent.Session, i int) {
		session.Process = terminals[i].pid
		terminals = slices.Delete(terminals, i, i+1)
	}
	for i := range sessions {
		session := &sessions[i]
		owns := func(t terminal) bool {
			return t.pid == session.Process || session.Process == 0 && slices.Contains(t.arguments, session.ID)
		}
		if found := slices.IndexFunc(terminals, owns); found >= 0 {
			take(session, found)
		}
	}
	unpaired, candidates := map[string][]*agent.Session{}, map[string][]int{}
	for i, session := range sessions {
		if session.Process == 0 && !session.UnderRunner {
			unpaired[session.Directory] = append(unpaired[session.Directory], &sessions[i])
		}
	}
	for _, t := range terminals {
		candidates[t.directory] = append(candidates[t.directory], t.pid)
	}
	for directory, here := range unpaired {
		if len(here) == 1 && len(candidates[directory]) == 1 && here[0].NoAnswer != outside {
			here[0].Process = candidates[directory][0]
		}
	}
}
