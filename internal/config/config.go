// Package config reads the board's config file, and says where its other files live.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/inbox"
	"blaiseboard/internal/keys"
	"blaiseboard/internal/rules"
	"blaiseboard/internal/yamlfile"
)

// Config is a checked config file.
type Config struct {
	Sources []Source
	Keys    keys.Map
	Theme   string
	Mouse   bool
	Silence time.Duration
	Notify  Notify
	Rules   []rules.Rule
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
	version := "1"
	top := fields{
		{"version", checked(textInto(&version), func() error {
			if version != "1" {
				return fmt.Errorf("unknown version %q: this release reads `version: 1`", version)
			}
			return nil
		})},
		{"sources", eachInto(&cfg.Sources, readSource)},
		{"keys", cfg.readKeys},
		{"theme", oneOf(&cfg.Theme, "auto", "dark", "light", "none")},
		{"mouse", flagInto(&cfg.Mouse)},
		{"silent_after", durationInto(&cfg.Silence)},
		{"notify", func(node *yaml.Node, what string) error {
			return readFields(node, what, fields{
				{"bell", flagInto(&cfg.Notify.Bell)}, {"terminal", flagInto(&cfg.Notify.Terminal)},
				{"title", flagInto(&cfg.Notify.Title)}, {"command", textInto(&cfg.Notify.Command)},
			})
		}},
		{"rules", eachInto(&cfg.Rules, readRule)},
	}
	root, err := yamlfile.Document(data, top.names())
	if err == nil {
		err = readFields(root, "the file", top)
	}
	if errors.Is(err, yamlfile.ErrEmpty) {
		return cfg, nil
	}
	return cfg, err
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

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Source is one entry of sources.
type Source struct {
	Name, URL, Workspace string
	Runner, OAuth        bool
	// The key comes from one of these, and is never in the file.
	KeyEnv, KeyCommand string
	// Rate is nil for the default.
	Rate *int
}

func readSource(node *yaml.Node, earlier []Source) (Source, error) {
	var s Source
	kind := "hosted"
	err := readFields(node, "a source", fields{
		{"name", textInto(&s.Name)}, {"type", oneOf(&kind, "hosted", "runner")}, {"url", textInto(&s.URL)},
		{"key_env", textInto(&s.KeyEnv)}, {"key_command", textInto(&s.KeyCommand)},
		{"workspace", textInto(&s.Workspace)}, {"oauth", flagInto(&s.OAuth)}, {"rate", countInto(&s.Rate)},
	})
	switch s.Runner = kind == "runner"; {
	case err != nil:
		return s, err
	case s.Name == "":
		return s, yamlfile.At(node, "a source needs a name")
	case slices.ContainsFunc(earlier, func(other Source) bool { return strings.EqualFold(other.Name, s.Name) }):
		return s, yamlfile.At(node, "two sources are named %q", s.Name)
	case s.Runner && s.URL == "":
		return s, yamlfile.At(node, "the runner %q needs a url", s.Name)
	case s.URL != "" && !strings.HasPrefix(s.URL, "http://") && !strings.HasPrefix(s.URL, "https://"):
		return s, yamlfile.At(node, "the url of %q must start with http:// or https://", s.Name)
	case (s.KeyEnv == "") == (s.KeyCommand == ""):
		return s, yamlfile.At(node, "the source %q needs either key_env or key_command", s.Name)
	case s.KeyEnv != "" && !variableName.MatchString(s.KeyEnv):
		return s, yamlfile.At(node, "key_env takes the name of a variable, and not the key itself")
	}
	return s, nil
}
