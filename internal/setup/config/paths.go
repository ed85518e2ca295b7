package config

import (
	"os"
	"path/filepath"
)

// Paths says where the board's files live. A path is empty where there is no home to put it in.
type Paths struct {
	Config, Drafts             string
	Decisions, Marks, Progress string
	Archive                    string
	Cache                      string
}

// FindPaths follows the XDG base directories, on every platform. A config file
// that was named keeps its drafted rules beside it.
func FindPaths(configFile string) Paths {
	in := func(variable, fallback, name string) string {
		base := os.Getenv(variable)
		if !filepath.IsAbs(base) {
			home, err := os.UserHomeDir()
			if err != nil {
				return ""
			}
			base = filepath.Join(home, fallback)
		}
		return filepath.Join(base, "blaiseboard", name)
	}
	state := func(name string) string { return in("XDG_STATE_HOME", ".local/state", name) }
	p := Paths{
		Config: configFile, Cache: in("XDG_CACHE_HOME", ".cache", ""),
		Decisions: state("decisions.jsonl"), Marks: state("desk.json"), Progress: state("drill.json"), Archive: state("archive.db"),
	}
	if p.Config == "" {
		p.Config = in("XDG_CONFIG_HOME", ".config", "config.yml")
		if other := in("XDG_CONFIG_HOME", ".config", "config.yaml"); !exists(p.Config) && exists(other) {
			p.Config = other
		}
	}
	if p.Config != "" {
		p.Drafts = filepath.Join(filepath.Dir(p.Config), "drafted-rules.yml")
	}
	return p
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
