// Package config reads blaise.yml.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/sys/yamlfile"
)

const maxPlugs = 64

// The variables that configure the runner itself. No hook or agent is given them.
const (
	TokenVariable = "BLAISE_TOKEN"
	StoreVariable = "BLAISE_STORE"
)

var topKeys = []string{"version", "env", "setup", "agents"}

// File is a checked blaise.yml.
type File struct {
	Env   []Variable
	Setup []plug.Spec
	// Agents are in the order of the file.
	Agents []Agent
}

// Variable is an entry of env. An inherited one takes its value from the runner's environment.
type Variable struct {
	Name, Value string
	Inherited   bool
}

// Load reads and checks a file. An error names the file and the line.
func Load(path string) (File, error) {
	data, err := yamlfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, fmt.Errorf("there is no %s: `blaise-agent init` writes one", path)
	}
	if err != nil {
		return File{}, err
	}
	file, err := Parse(data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Parse checks the text of a file.
func Parse(data []byte) (File, error) {
	root, err := yamlfile.Document(data, topKeys)
	if err != nil {
		return File{}, err
	}
	fields, err := yamlfile.Mapping(root, "the file", topKeys)
	if err != nil {
		return File{}, err
	}
	if err := checkVersion(fields["version"]); err != nil {
		return File{}, err
	}
	var file File
	if file.Env, err = variables(fields["env"]); err != nil {
		return File{}, err
	}
	if file.Agents, err = agents(fields["agents"]); err != nil {
		return File{}, err
	}
	file.Setup, err = setup(fields["setup"])
	return file, err
}

// checkVersion takes a file with no version for version 1.
func checkVersion(node *yaml.Node) error {
	if node == nil {
		return nil
	}
	if version, err := yamlfile.Text(node, "version"); err != nil || version != "1" && version != "1.0" {
		return yamlfile.At(node, "unknown version %q: this runner reads `version: 1`", version)
	}
	return nil
}

func variables(node *yaml.Node) ([]Variable, error) {
	entries, err := yamlfile.Sequence(node, "env", "[API_KEY, \"LOG_LEVEL=debug\"]")
	if err != nil {
		return nil, err
	}
	var env []Variable
	for _, entry := range entries {
		pair, err := yamlfile.Text(entry, "an entry of env, which is NAME or NAME=value,")
		if err != nil {
			return nil, err
		}
		name, value, given := strings.Cut(pair, "=")
		if name == TokenVariable || name == StoreVariable {
			return nil, yamlfile.At(entry, "%s cannot be passed on: with it an agent could answer its own calls", name)
		}
		if err := plug.CheckVariable(name, value); err != nil {
			return nil, yamlfile.At(entry, "%v", err)
		}
		env = append(env, Variable{name, value, !given})
	}
	return env, nil
}

// Environment returns the variables, the values that were inherited, and the names that are not set.
func (f File) Environment(lookup func(string) (string, bool)) (env map[string]string, secrets, unset []string) {
	env = map[string]string{}
	for _, v := range f.Env {
		if !v.Inherited {
			env[v.Name] = v.Value
		} else if value, ok := lookup(v.Name); ok {
			env[v.Name], secrets = value, append(secrets, value)
		} else {
			unset = append(unset, v.Name)
		}
	}
	return env, secrets, unset
}
