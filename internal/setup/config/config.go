// Package config reads the board's config file, and says where its other files live.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/sys/yamlfile"
)

const version = 1

// Config is a checked config file.
type Config struct {
	Sources []Source
	Keys    keys.Map
	Theme   string
	Mouse   bool
	Silence time.Duration
	Notify  Notify
	Rules   []rules.Rule
	Archive Archive
	// Redact holds the team's own patterns for secrets.
	Redact []redact.Pattern
}

// Notify says how a new inbox item is announced.
type Notify struct {
	Bell, Terminal, Title bool
	Command               string
}

// Default is the config where there is no file.
func Default() Config {
	return Config{
		Keys: keys.Default(), Mouse: true, Silence: inbox.DefaultSilence,
		Notify: Notify{Bell: true, Terminal: true, Title: true},
	}
}

// Load reads a config file. One that is not there is an error only if it is required.
func Load(path string, required bool) (Config, error) {
	data, err := yamlfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) && !required {
		return Default(), nil
	}
	if err != nil {
		return Default(), err
	}
	cfg, err := Parse(data)
	if err != nil {
		return Default(), fmt.Errorf("%s: %w", path, err)
	}
	return cfg, nil
}

// Parse checks the text of a config file. An error names its line.
func Parse(data []byte) (Config, error) {
	cfg := Default()
	top := fields{
		{"version", func(*yaml.Node, string) error { return nil }},
		{"sources", eachInto(&cfg.Sources, readSource)},
		{"keys", cfg.readKeys},
		{"theme", oneOf(&cfg.Theme, "auto", "dark", "light", "none")},
		{"mouse", flagInto(&cfg.Mouse)},
		{"silent_after", durationInto(&cfg.Silence)},
		{"notify", func(node *yaml.Node, what string) error {
			return readFields(node, what, fields{
				{"bell", flagInto(&cfg.Notify.Bell)}, {"terminal", flagInto(&cfg.Notify.Terminal)},
				{"title", flagInto(&cfg.Notify.Title)}, {"command", optional(textInto(&cfg.Notify.Command))},
			})
		}},
		{"archive", cfg.Archive.read},
		{"rules", eachInto(&cfg.Rules, readRule)},
		{"redact", eachInto(&cfg.Redact, readPattern)},
	}
	root, err := yamlfile.Document(data, top.names())
	if err == nil {
		err = checkVersion(root)
	}
	if err == nil {
		err = readFields(root, "the file", top)
	}
	if errors.Is(err, yamlfile.ErrEmpty) {
		return cfg, nil
	}
	return cfg, err
}

// checkVersion runs first. Otherwise a file of a later version would fail with an error about its unknown keys.
func checkVersion(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if given := yamlfile.Resolve(pair[1]).Value; strings.EqualFold(pair[0].Value, "version") && given != strconv.Itoa(version) {
			return yamlfile.At(pair[1], "unknown version %.20q: this release reads `version: %d`, and a later one needs an upgrade", given, version)
		}
	}
	return nil
}

func (c *Config) readKeys(node *yaml.Node, what string) error {
	given, err := yamlfile.Mapping(node, what, c.Keys.Actions())
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(c.Keys.Actions(), func(name string) bool { return given[name] == nil })
	for _, name := range names {
		items := []*yaml.Node{given[name]}
		if list := yamlfile.Resolve(given[name]); list.Kind == yaml.SequenceNode {
			items = list.Content
		}
		bound := make([]string, len(items))
		for i, item := range items {
			if bound[i], err = yamlfile.Text(item, "a key"); err != nil {
				return err
			}
		}
		if err := c.Keys.Rebind(keys.Action(name), bound); err != nil {
			return yamlfile.At(given[name], "%v", err)
		}
	}
	for _, name := range names {
		if err := c.Keys.Conflict(keys.Action(name)); err != nil {
			return yamlfile.At(given[name], "%s: %v", name, err)
		}
	}
	return nil
}
