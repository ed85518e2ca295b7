package codex

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"blaiseboard/internal/local/codex/daemon"
)

// Why a session cannot be reached.
const (
	notConnected = "Codex is not connected: run blaiseboard connect codex"
	outside      = "it runs outside Codex's daemon, as with -c, --profile, --no-daemon, exec or an editor"
	unloaded     = "only a sub-agent of it is still running: resume it in a terminal"
)

// view is one look at the locks, the logs and the daemon.
type view struct {
	// holders and logs are by the id of a session or a sub-agent.
	holders map[string]int
	logs    map[string]header
	// client is nil where no daemon was reached, and then trouble says why.
	client  *daemon.Client
	trouble string
	daemon  int
	threads []daemon.Thread
	// unloaded holds the sessions that live on only in a sub-agent. They are in holders too.
	unloaded map[string]bool
}

// look needs the link to be held.
func (c *Codex) look(ctx context.Context) (view, error) {
	holders, err := c.locks.holders()
	if err != nil {
		return view{}, err
	}
	v := c.viewOf(holders)
	if !c.isConnected() {
		c.link.close()
		v.trouble = notConnected
		return v, nil
	}
	client, pid, err := c.reach(ctx, holders)
	switch {
	case err == nil:
		v.client, v.daemon, v.threads = client, pid, client.Threads()
		v.standInForUnloaded()
	case errors.Is(err, errNoDaemon):
		v.trouble = outside
	default:
		v.trouble = "Codex's daemon cannot be reached: " + err.Error()
	}
	return v, ctx.Err()
}

// viewOf finds the logs of what is held. A minute after its terminal has gone,
// Codex closes an idle session even if a sub-agent of it still works or waits.
func (c *Codex) viewOf(holders map[string]int) view {
	v := view{holders: maps.Clone(holders), logs: map[string]header{}, unloaded: map[string]bool{}}
	for id, pid := range holders {
		log := c.rollouts.find(id)
		v.logs[id] = log
		if _, held := holders[log.session]; log.isSubAgent && log.session != "" && !held {
			v.holders[log.session], v.logs[log.session], v.unloaded[log.session] = pid, c.rollouts.find(log.session), true
		}
	}
	return v
}

// standInForUnloaded gives the daemon's sub-agents an idle main thread where theirs has closed.
func (v *view) standInForUnloaded() {
	for _, t := range v.threads {
		if _, loaded := v.thread(t.Session); v.unloaded[t.Session] && !loaded {
			log := v.logs[t.Session]
			facts := daemon.Facts{Directory: log.directory, Version: log.version}
			v.threads = append(v.threads, daemon.Thread{ID: t.Session, Facts: facts, Activity: daemon.Idle})
		}
	}
}

func (c *Codex) reach(ctx context.Context, holders map[string]int) (*daemon.Client, int, error) {
	client, pid, err := c.link.open(ctx, holders)
	if err != nil {
		return nil, 0, err
	}
	if c.link.watchers.Load() == 0 {
		return client, pid, client.Settle(ctx)
	}
	return client, pid, client.Sync(ctx)
}

func (v view) thread(id string) (daemon.Thread, bool) {
	i := slices.IndexFunc(v.threads, func(t daemon.Thread) bool { return t.ID == id })
	if i < 0 {
		return daemon.Thread{}, false
	}
	return v.threads[i], true
}

// ownerOf returns the thread whose sub-agent or side conversation this is, or "".
func ownerOf(t daemon.Thread) string {
	switch {
	case t.Parent != "" && t.Session != t.ID:
		return cmp.Or(t.Session, t.Parent) // A sub-agent between the two may have been unloaded.
	case t.Ephemeral:
		return cmp.Or(t.Parent, t.ForkedFrom)
	}
	return t.Parent
}

// family returns a session's thread, then those of its sub-agents, and of theirs.
func (v view) family(session daemon.Thread) []daemon.Thread {
	family := []daemon.Thread{session}
	for i := 0; i < len(family); i++ {
		for _, t := range v.threads {
			if ownerOf(t) == family[i].ID && t.ID != session.ID {
				family = append(family, t)
			}
		}
	}
	return family
}

// pending counts the waits whose requests are on their way. Time alone can end that.
func (v view) pending() (count int) {
	for _, t := range v.threads {
		if t.Pending {
			count++
		}
	}
	return count
}
