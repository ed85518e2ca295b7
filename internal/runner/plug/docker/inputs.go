package docker

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/sys/yamlfile"
)

// The ways to pause.
const (
	PauseStop   = "stop"
	PauseCommit = "commit"
)

// Inputs are what blaise.yml gives the plug. They are stored with each session.
type Inputs struct {
	Image   string       `json:"image"`
	Volume  string       `json:"volume,omitempty"`
	Workdir string       `json:"workdir,omitempty"`
	Pause   string       `json:"pause,omitempty"`
	Mounts  []plug.Mount `json:"mounts,omitempty"`
}

// Parse reads the plug's inputs.
func Parse(with *yaml.Node, what string) (Inputs, error) {
	var in Inputs
	err := yamlfile.Fields{
		"image":   yamlfile.VerbatimInto(&in.Image),
		"volume":  yamlfile.VerbatimInto(&in.Volume),
		"workdir": yamlfile.Optional(yamlfile.Parsed("an absolute path, such as /workspace", in.parseWorkdir)),
		"pause":   yamlfile.Optional(yamlfile.OneOf(&in.Pause, PauseStop, PauseCommit)),
		"mounts":  yamlfile.EachInto(&in.Mounts, `["../cache:/cache", "/opt/tools:ro"]`, readMount),
	}.Read(with, what)
	if in.Image == "" {
		err = cmp.Or(err, yamlfile.At(with, "blaise:docker needs an image: add `with: {image: \"debian:12-slim\"}`"))
	}
	return in, err
}

func (in *Inputs) parseWorkdir(text string) bool {
	in.Workdir = path.Clean(text)
	return path.IsAbs(text)
}

// readMount reads SOURCE, SOURCE:TARGET, or either of those followed by :ro.
func readMount(node *yaml.Node, _ []plug.Mount) (mount plug.Mount, err error) {
	given, err := yamlfile.Text(node, "an entry of mounts")
	if err != nil {
		return mount, err
	}
	paths, readOnly := strings.CutSuffix(strings.TrimSuffix(given, ":rw"), ":ro")
	mount.Source, mount.Target, _ = strings.Cut(paths, ":")
	mount.ReadOnly = readOnly
	if mount.Source == "" || mount.Target != "" && !path.IsAbs(mount.Target) || strings.Contains(mount.Target, ":") {
		return mount, yamlfile.At(node, "write a mount as SOURCE, SOURCE:/TARGET or SOURCE:/TARGET:ro, not %.200q", given)
	}
	return mount, nil
}
