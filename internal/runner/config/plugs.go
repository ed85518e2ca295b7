package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/intake"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/docker"
	"blaiseboard/internal/runner/plug/mise"
	"blaiseboard/internal/runner/plug/outside"
	"blaiseboard/internal/runner/plug/shell"
	"blaiseboard/internal/sys/yamlfile"
)

const (
	namespace  = "blaise:"
	shellPlug  = namespace + "shell"
	dockerPlug = namespace + "docker"
	misePlug   = namespace + "mise"
)

// builtIn lists the inputs of each built-in plug.
var builtIn = map[string][]string{
	shellPlug:  {"start", "resume", "pause", "teardown"},
	dockerPlug: {"image", "volume", "workdir", "pause", "mounts"},
	misePlug:   nil,
}

var plugName = regexp.MustCompile(`^` + namespace + `([a-z0-9][a-z0-9_-]{0,63})$`)

// Builder returns the function that makes the plug for an entry of setup.
func Builder(client docker.Client) func(plug.Spec) (plug.Plug, error) {
	return func(spec plug.Spec) (plug.Plug, error) {
		switch spec.Use {
		case shellPlug:
			return withInputs(shell.Plug{}, spec)
		case dockerPlug:
			return withInputs(docker.Plug{Client: client}, spec)
		case misePlug:
			return mise.Plug{}, nil
		}
		return outside.Plug{Name: strings.TrimPrefix(spec.Use, namespace), With: spec.With}, nil
	}
}

func withInputs[P plug.Plug](p P, spec plug.Spec) (plug.Plug, error) {
	if spec.With == nil {
		return p, nil
	}
	err := json.Unmarshal(spec.With, &p)
	return p, err
}

func setup(node *yaml.Node) ([]plug.Spec, error) {
	entries, err := yamlfile.Sequence(node, "setup", "[{use: blaise:shell}]")
	if err != nil {
		return nil, err
	}
	if len(entries) > maxPlugs {
		return nil, yamlfile.At(entries[maxPlugs], "more than the limit of %d plugs", maxPlugs)
	}
	var specs []plug.Spec
	for _, entry := range entries {
		spec, err := readPlug(entry)
		if err != nil {
			return nil, err
		}
		if spec.Use == dockerPlug && slices.ContainsFunc(specs, func(s plug.Spec) bool { return s.Use == dockerPlug }) {
			return nil, yamlfile.At(entry, "%s is listed twice, and a session has one container: keep one", dockerPlug)
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func readPlug(entry *yaml.Node) (spec plug.Spec, err error) {
	fields, err := yamlfile.Mapping(entry, "an entry of setup", []string{"use", "with"})
	if err != nil {
		return spec, err
	}
	if fields["use"] == nil {
		return spec, yamlfile.At(entry, "this entry names no plug: add a line such as `use: %s`", shellPlug)
	}
	if spec.Use, err = yamlfile.Text(fields["use"], "use"); err != nil {
		return spec, err
	}
	spec.Use = strings.ToLower(strings.TrimSpace(spec.Use))
	if _, ours := builtIn[spec.Use]; ours {
		spec.With, err = builtInInputs(spec.Use, entry, fields["with"])
		return spec, err
	}
	if err := findOutside(spec.Use); err != nil {
		return spec, yamlfile.At(fields["use"], "%v", err)
	}
	spec.With, err = outsideInputs(fields["with"])
	return spec, err
}

func findOutside(use string) error {
	known := slices.Sorted(maps.Keys(builtIn))
	name := plugName.FindStringSubmatch(use)
	if name == nil {
		return fmt.Errorf("unknown plug %.64q: %s", use, yamlfile.Suggest(namespace+use[strings.LastIndexAny(use, ":/-")+1:], known))
	}
	if _, err := exec.LookPath(outside.Prefix + name[1]); err != nil {
		return fmt.Errorf("unknown plug %q, and there is no %s%s on PATH: %s", use, outside.Prefix, name[1], yamlfile.Suggest(use, known))
	}
	return nil
}

func builtInInputs(use string, entry, with *yaml.Node) (json.RawMessage, error) {
	fields, err := yamlfile.Mapping(with, "the inputs of "+use, builtIn[use])
	if err != nil {
		return nil, err
	}
	inputs := map[string]string{}
	for _, key := range builtIn[use] {
		if !yamlfile.Absent(fields[key]) && key != "mounts" {
			if inputs[key], err = yamlfile.Text(fields[key], key); err != nil {
				return nil, err
			}
		}
	}
	if use == dockerPlug {
		ways := []string{docker.PauseStop, docker.PauseCommit}
		switch inputs["pause"] = strings.ToLower(inputs["pause"]); {
		case inputs["image"] == "":
			return nil, yamlfile.At(entry, "%s needs an image: add `with: {image: \"debian:12-slim\"}`", use)
		case inputs["pause"] != "" && !slices.Contains(ways, inputs["pause"]):
			return nil, yamlfile.At(fields["pause"], "unknown way to pause %.64q: %s", inputs["pause"], yamlfile.Suggest(inputs["pause"], ways))
		case inputs["workdir"] != "" && !path.IsAbs(inputs["workdir"]):
			return nil, yamlfile.At(fields["workdir"], "workdir must be an absolute path, such as /workspace")
		}
	}
	if yamlfile.Absent(fields["mounts"]) {
		return wire.Encode(inputs)
	}
	mounts, err := readMounts(fields["mounts"])
	if err != nil {
		return nil, err
	}
	return wire.Encode(docker.Plug{Image: inputs["image"], Volume: inputs["volume"], Workdir: inputs["workdir"], Pause: inputs["pause"], Mounts: mounts})
}

// readMounts reads a list of SOURCE, SOURCE:TARGET, and either of those followed by :ro.
func readMounts(node *yaml.Node) ([]plug.Mount, error) {
	texts, err := listedTexts(node, "mounts", `["../cache:/cache", "/opt/tools:ro"]`)
	if err != nil {
		return nil, err
	}
	mounts := make([]plug.Mount, len(texts))
	for i, text := range texts {
		mount := &mounts[i]
		text, mount.ReadOnly = strings.CutSuffix(strings.TrimSuffix(text, ":rw"), ":ro")
		mount.Source, mount.Target, _ = strings.Cut(text, ":")
		if mount.Source == "" || mount.Target != "" && !path.IsAbs(mount.Target) || strings.Contains(mount.Target, ":") {
			return nil, yamlfile.At(yamlfile.Resolve(node).Content[i], "write a mount as SOURCE, SOURCE:/TARGET or SOURCE:/TARGET:ro, not %.200q", texts[i])
		}
	}
	return mounts, nil
}

// outsideInputs passes any keys and values on, since only the plug knows what it takes.
func outsideInputs(with *yaml.Node) (json.RawMessage, error) {
	if yamlfile.Absent(with) {
		return nil, nil
	}
	if yamlfile.Resolve(with).Kind != yaml.MappingNode {
		return nil, yamlfile.At(with, "with must be keys and values, not %s: write it like `with: {name: value}`", yamlfile.Describe(with))
	}
	var inputs any
	var encoded []byte
	err := with.Decode(&inputs)
	if err == nil {
		encoded, err = wire.Encode(inputs)
	}
	switch {
	case err != nil:
		return nil, yamlfile.At(with, "these inputs cannot be passed on as JSON: %v", err)
	case intake.TooDeep(encoded):
		return nil, yamlfile.At(with, "these inputs are nested deeper than the limit of %d", intake.MaxDepth)
	}
	return encoded, nil
}
