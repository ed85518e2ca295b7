// Package xdg finds the user's base directories by the XDG rules, on every platform.
package xdg

import (
	"os"
	"path/filepath"
)

// Config returns a path in the directory for settings. Like the others, it returns "" where the user has no home.
func Config(elems ...string) string { return in("XDG_CONFIG_HOME", ".config", elems) }

// State returns a path in the directory for what must outlast a program.
func State(elems ...string) string { return in("XDG_STATE_HOME", ".local/state", elems) }

// Cache returns a path in the directory for what can be rebuilt.
func Cache(elems ...string) string { return in("XDG_CACHE_HOME", ".cache", elems) }

func in(variable, fallback string, elems []string) string {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		base = filepath.Join(home, fallback)
	}
	return filepath.Join(base, filepath.Join(elems...))
}
