package config

import (
	"os"
	"path/filepath"

	"blaiseboard/internal/sys/xdg"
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
	const ours = "blaiseboard"
	state := func(name string) string { return xdg.State(ours, name) }
	p := Paths{
		Config: configFile, Cache: xdg.Cache(ours),
		Decisions: state("decisions.jsonl"), Marks: state("desk.json"), Progress: state("drill.json"), Archive: state("archive.db"),
	}
	if p.Config == "" {
		p.Config = xdg.Config(ours, "config.yml")
		if other := xdg.Config(ours, "config.yaml"); !exists(p.Config) && exists(other) {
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
