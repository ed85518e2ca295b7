package feed

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"blaiseboard/internal/sys/atomicfile"
	"blaiseboard/model"
)

const cacheVersion = 1

// cacheFile is the last known board of one source. It holds summaries and no
// events, and losing it costs only requests.
type cacheFile struct {
	Version  int              `json:"version"`
	Saved    time.Time        `json:"saved"`
	Sessions []*cachedSession `json:"sessions"`
}

type cachedSession struct {
	model.Summary
	// Version is that of the session object which the summary is good for, or 0.
	Version uint64    `json:"version,string"`
	Read    time.Time `json:"read,omitzero"`
}

// quiet reports whether the summary may be believed while its object does not change.
func (c *cachedSession) quiet() bool { return !c.State.Busy() && c.State != model.NeedsAction }

func (src *source) cachePath() string {
	options := src.board.options
	// A recording needs every history, so it cannot start from summaries.
	if options.CacheDir == "" || options.Record != "" {
		return ""
	}
	sum := sha256.Sum256([]byte(src.Name + "\x00" + src.URL + "\x00" + src.Workspace))
	return filepath.Join(options.CacheDir, fmt.Sprintf("board-%x.json", sum[:8]))
}

func (src *source) loadCache() {
	data, err := os.ReadFile(src.cachePath())
	var file cacheFile
	if err != nil || json.Unmarshal(data, &file) != nil || file.Version != cacheVersion {
		return
	}
	for _, c := range file.Sessions {
		if c == nil || c.ID == "" || !src.board.options.admits(model.Object{AgentID: c.AgentID, AgentName: c.Agent, Created: c.Created}) {
			continue
		}
		c.Waiting = nil // Nothing is ever answered from the cache.
		s := src.session(c.ID)
		s.update(func() { s.cached, s.trusted = c, file.Saved })
	}
}

func (src *source) saveCache() {
	path, health := src.cachePath(), src.health()
	if path == "" || !health.Listed || !src.following.Load() {
		return
	}
	file := cacheFile{Version: cacheVersion, Saved: health.Since}
	for _, s := range src.all() {
		s.mu.Lock()
		c := &cachedSession{Summary: s.row().Summary, Read: s.readAt}
		if !s.behind {
			c.Version = s.track.Object().Version
		}
		if c.Waiting, c.Settled, c.Request = nil, nil, ""; !c.Unread && !s.deleted {
			file.Sessions = append(file.Sessions, c)
		}
		s.mu.Unlock()
	}
	if data, err := json.Marshal(file); err == nil {
		_ = atomicfile.Write(path, data) // Without it the next start is only slower.
	}
}
