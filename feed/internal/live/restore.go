package live

import (
	"cmp"
	"encoding/json"
	"runtime"
	"slices"
	"sync"
	"time"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/history/archive"
	"blaiseboard/model"
)

// restore shows what earlier runs knew: the archive's sessions and, with useCache, the cache's.
func (src *source) restore(useCache bool) {
	// A recording needs every history, so it cannot start from summaries.
	if src.board.options.Record != "" {
		return
	}
	src.cache.restored.Do(func() {
		var file cacheFile
		if useCache {
			file = src.readCache()
		}
		stored := src.restoreArchived(file.Saved)
		for _, cached := range file.Sessions {
			coverage, known := stored[cached.ID]
			if src.board.keeper != nil && (!known || coverage != archive.Removed) {
				cached.Version = 0 // It is read again, so that the archive gets its events.
			}
			if !src.restoreOne(cached, file.Saved) {
				src.cache.outside = append(src.cache.outside, cached)
			}
		}
	})
}

// restoreArchived returns how much the archive holds of each session that it knows.
func (src *source) restoreArchived(lastRun time.Time) map[string]archive.Coverage {
	keeper := src.board.keeper
	if keeper == nil {
		return nil
	}
	sessions, err := keeper.archive.SessionsOf(src.board.ctx, src.Name, src.origin())
	keeper.report(err)
	stored := make(map[string]archive.Coverage, len(sessions))
	for _, session := range sessions {
		stored[session.Key.ID] = session.Coverage
	}
	// Decoding the summaries is most of a restart, so every core takes a share.
	var decoders sync.WaitGroup
	for share := range slices.Chunk(sessions, len(sessions)/runtime.GOMAXPROCS(0)+1) {
		decoders.Go(func() {
			for _, session := range share {
				src.restoreStored(session, lastRun)
			}
		})
	}
	decoders.Wait()
	return stored
}

func (src *source) restoreStored(session archive.Session, lastRun time.Time) {
	cached := new(watched.Cached)
	if json.Unmarshal(session.Summary, cached) != nil || cached.ID != session.Key.ID {
		return
	}
	whole := session.Coverage == archive.Whole
	if !whole {
		cached.Version = 0
	}
	if src.restoreOne(cached, cmp.Or(lastRun, cached.Read, session.LastEvent)) {
		src.session(cached.ID).archived.Store(whole)
	}
}

// restoreOne reports false for a session that this run's --since or --agent leaves out.
func (src *source) restoreOne(cached *watched.Cached, saved time.Time) bool {
	if !src.admits(model.Object{AgentID: cached.AgentID, AgentName: cached.Agent, Created: cached.Created}) {
		return false
	}
	if check := src.board.options.Recheck; check != nil && cached.State != model.Terminated && check(&model.Row{Summary: cached.Summary, Source: src.Name, SourceID: src.ID}) {
		cached.Version = 0
	}
	if src.Stopped != nil && (cached.State.Busy() || cached.State == model.NeedsAction) {
		cached.Reason = "its runner has stopped: " + cached.Reason
	}
	s := src.session(cached.ID)
	s.updateLocked(func(w *watched.Session, now time.Time) link.Actions { return w.Restore(cached, saved, now) })
	src.board.changed(s)
	return true
}
