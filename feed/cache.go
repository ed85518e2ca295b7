package feed

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/sys/atomicfile"
	"blaiseboard/model"
)

const (
	// A cache of version 1 has the same fields, but its summaries know nothing of
	// goals or workflow runs. So they show, and are not believed.
	cacheVersion = 2
	cacheEvery   = 30 * time.Second
)

// cacheFile is the last known board of one source. It holds summaries and no
// events, and losing it costs only requests.
type cacheFile struct {
	Version  int               `json:"version"`
	Saved    time.Time         `json:"saved"`
	Sessions []*watched.Cached `json:"sessions"`
}

// cache is what a source keeps of its file between loading and saving.
type cache struct {
	// outside holds the sessions that this run's --since or --agent leaves out, for the next run that wants them.
	outside []*watched.Cached
}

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
	if err != nil || json.Unmarshal(data, &file) != nil || file.Version < 1 || file.Version > cacheVersion {
		return
	}
	for _, cached := range file.Sessions {
		if cached == nil || cached.ID == "" {
			continue
		}
		if file.Version < cacheVersion {
			cached.Version = 0
		}
		if !src.board.options.admits(model.Object{AgentID: cached.AgentID, AgentName: cached.Agent, Created: cached.Created}) {
			src.cache.outside = append(src.cache.outside, cached)
			continue
		}
		src.session(cached.ID).update(func(w *watched.Session, now time.Time) link.Actions { return w.Restore(cached, file.Saved, now) })
	}
}

func (src *source) keepCache(ctx context.Context) {
	for sleep(ctx, cacheEvery, nil) {
		src.saveCache()
	}
}

func (src *source) saveCache() {
	path, health := src.cachePath(), src.health()
	if path == "" || health.Since.IsZero() || !src.started.Load() {
		return
	}
	file := cacheFile{Version: cacheVersion, Saved: health.QuietAsOf}
	for _, s := range src.all() {
		if cached := look(s, (*watched.Session).ToCache); cached != nil {
			file.Sessions = append(file.Sessions, cached)
		}
	}
	for _, cached := range src.cache.outside {
		if src.known(cached.ID) == nil {
			file.Sessions = append(file.Sessions, cached)
		}
	}
	if data, err := json.Marshal(file); err == nil {
		_ = atomicfile.Write(path, data) // Without it the next start is only slower.
	}
}
