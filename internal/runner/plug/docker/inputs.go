package docker

import (
	"cmp"
	"path"
	"regexp"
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
	Fence
}

// Fence limits what a container may do. The zero value is Docker's own confinement.
type Fence struct {
	User    string `json:"user,omitempty"`
	Network string `json:"network,omitempty"`
	Memory  string `json:"memory,omitempty"`
	CPUs    string `json:"cpus,omitempty"`
	// NestedSandbox lets a program in the container make namespaces and mounts of its own.
	NestedSandbox bool `json:"nested_sandbox,omitempty"`
}

var (
	userForm    = regexp.MustCompile(`^\w[\w.-]*(:\w[\w.-]*)?$`)
	networkForm = regexp.MustCompile(`^\w[\w.:-]*$`)
	// A bare number is bytes to Docker, which nobody who writes 512 means.
	memoryForm = regexp.MustCompile(`(?i)^([1-9]\d*(\.\d+)?|0\.\d*[1-9]\d*) ?[kmgt](i?b)?$|^[1-9]\d{6,}$`)
	cpusForm   = regexp.MustCompile(`^([1-9]\d*(\.\d+)?|0?\.\d*[1-9]\d*)$`)
)

func matching(target *string, form *regexp.Regexp, expected string) yamlfile.Reader {
	return yamlfile.Optional(yamlfile.Parsed(expected, func(text string) bool {
		*target = text
		return form.MatchString(text)
	}))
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

		"user":           matching(&in.User, userForm, "a name or a number, with a group after a colon if you like, such as 1000:1000"),
		"network":        matching(&in.Network, networkForm, "the name of a Docker network, or none"),
		"memory":         matching(&in.Memory, memoryForm, "a size with its unit, such as 512m or 4g"),
		"cpus":           matching(&in.CPUs, cpusForm, "a number above 0, such as 2 or 0.5"),
		"nested_sandbox": yamlfile.Optional(yamlfile.FlagInto(&in.NestedSandbox)),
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
