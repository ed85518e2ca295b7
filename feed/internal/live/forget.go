package live

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/sys/atomicfile"
)

// ForgetCached takes some sessions out of every cache in a directory, whatever their source was called.
func ForgetCached(dir string, ids ...string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), cachePrefix) {
			err = errors.Join(err, forgetIn(filepath.Join(dir, entry.Name()), ids))
		}
	}
	return err
}

func forgetIn(path string, ids []string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file cacheFile
	if json.Unmarshal(data, &file) != nil {
		return os.Remove(path) // No board can use it.
	}
	had := len(file.Sessions)
	file.Sessions = slices.DeleteFunc(file.Sessions, func(cached *watched.Cached) bool { return cached != nil && slices.Contains(ids, cached.ID) })
	if len(file.Sessions) == had {
		return nil
	}
	if data, err = json.Marshal(file); err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}
