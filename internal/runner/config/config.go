// Package config reads blaise.yml.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/runner/plug"
)

// Limits on the file.
const (
	MaxBytes = 256 << 10
	MaxPlugs = 64
)

// The variables that configure the runner itself. No hook or agent is given them.
const (
	TokenVariable = "BLAISE_TOKEN"
	StoreVariable = "BLAISE_STORE"
)

var topKeys = []string{"version", "env", "setup"}

// File is a checked blaise.yml.
type File struct {
	Env   []Variable
	Setup []plug.Spec
}

// Variable is an entry of env. An inherited one takes its value from the runner's environment.
type Variable struct {
	Name, Value string
	Inherited   bool
}

// Load reads and checks a file. An error names the file and the line.
func Load(path string) (File, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, fmt.Errorf("there is no %s: `blaise-agent init` writes one", path)
	}
	if err != nil {
		return File{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxBytes+1))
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
	root, err := document(data)
	if err != nil {
		return File{}, err
	}
	fields, err := mapping(root, "the file", topKeys)
	if err != nil {
		return File{}, err
	}
	if fields["version"] == nil {
		return File{}, at(root, "the version is missing: add `version: 1`")
	}
	if version, err := text(fields["version"], "version"); err != nil || version != "1" && version != "1.0" {
		return File{}, at(fields["version"], "unknown version %q: this runner reads `version: 1`", version)
	}
	var file File
	if file.Env, err = variables(fields["env"]); err != nil {
		return File{}, err
	}
	file.Setup, err = setup(fields["setup"])
	return file, err
}

func document(data []byte) (*yaml.Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d KiB", MaxBytes>>10)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(withoutTitle(bytes.TrimPrefix(data, []byte("\ufeff")))))
	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("it is empty: it needs at least `version: 1`")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%s (this is not valid YAML: check the indentation, and quote text that holds a colon)", strings.TrimPrefix(err.Error(), "yaml: "))
		case absent(doc.Content[0]):
		case root != nil:
			return nil, at(doc.Content[0], "a second document begins here: remove the `---` above it")
		default:
			root = doc.Content[0]
		}
	}
}

var titleLine = regexp.MustCompile(`^([\pL\d]+)[^:\[\]{}]*$`)

// withoutTitle turns lines of prose above the first key into comments, so that line numbers hold.
func withoutTitle(data []byte) []byte {
	var out []byte
	for line := range bytes.Lines(data) {
		words := titleLine.FindSubmatch(line)
		if trimmed := bytes.TrimSpace(line); len(trimmed) > 0 && trimmed[0] != '#' {
			if words == nil || nearest(string(words[1]), topKeys) != "" {
				break
			}
			out = append(out, '#')
		}
		out, data = append(out, line...), data[len(line):]
	}
	return append(out, data...)
}

func variables(node *yaml.Node) ([]Variable, error) {
	entries, err := sequence(node, "env", "[API_KEY, \"LOG_LEVEL=debug\"]")
	if err != nil {
		return nil, err
	}
	var env []Variable
	for _, entry := range entries {
		pair, err := text(entry, "an entry of env, which is NAME or NAME=value,")
		if err != nil {
			return nil, err
		}
		name, value, given := strings.Cut(pair, "=")
		if name == TokenVariable || name == StoreVariable {
			return nil, at(entry, "%s cannot be passed on: with it an agent could answer its own calls", name)
		}
		if err := plug.CheckVariable(name, value); err != nil {
			return nil, at(entry, "%v", err)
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
