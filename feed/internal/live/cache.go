package live

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/sys/atomicfile"
)

const (
	// A cache of version 1 has the same fields, but its summaries know nothing of
	// goals or workflow runs. So they show, and are not believed.
	cacheVersion = 2
	cachePrefix  = "board-"
	cacheEvery   = 30 * time.Second
)

// cacheFile is the last known board of one source. It holds summaries and no
// events, and losing it costs only requests. With an archive, it holds only the sessions that are not there.
type cacheFile struct {
	Version  int               `json:"version"`
	Saved    time.Time         `json:"saved"`
	Sessions []*watched.Cached `json:"sessions"`
}

// cache is what a source keeps of its file between loading and saving.
type cache struct {
	restored sync.Once
	// outside holds the sessions that this run's --since or --agent leaves out, for the next run that wants them.
	outside []*watched.Cached
}

func (src *source) cachePath() string {
	options := src.board.options
	// A recording needs every history, so it cannot start from summaries.
	if options.CacheDir == "" || options.Record != "" {
		return ""
	}
	return filepath.Join(options.CacheDir, cachePrefix+digestOf(src.Name, src.URL, src.Workspace)+".json")
}

// origin names the source in the archive. A fixed key is part of it: to a key of another
// workspace, every session would look deleted, and so be erased.
func (src *source) origin() string {
	fixedKey := src.Key
	if src.FetchKey != nil {
		fixedKey = ""
	}
	return digestOf(src.Name, src.URL, src.Workspace, fixedKey)
}

// digestOf makes a name that gives away none of its parts.
func digestOf(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// readCache returns an empty file where there is none that this release can use.
func (src *source) readCache() cacheFile {
	data, err := os.ReadFile(src.cachePath())
	var file cacheFile
	if err != nil || json.Unmarshal(data, &file) != nil || file.Version < 1 || file.Version > cacheVersion {
		return cacheFile{}
	}
	file.Sessions = slices.DeleteFunc(file.Sessions, func(cached *watched.Cached) bool { return cached == nil || cached.ID == "" })
	for _, cached := range file.Sessions {
		if file.Version < cacheVersion {
			cached.Version = 0
		}
	}
	return file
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
		if s.archived.Load() && !s.unsaved.Load() {
			continue // The archive has its summary.
		}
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
