package yamlfile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Reader reads one value. What names it in an error, and is usually its key.
type Reader func(node *yaml.Node, what string) error

// Fields gives the reader of each key that a mapping may have.
type Fields map[string]Reader

// Names returns the keys, sorted.
func (f Fields) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Read reads the keys that a mapping has, and returns its first mistake. It is a [Reader].
func (f Fields) Read(node *yaml.Node, what string) error {
	return cmp.Or(f.ReadAll(node, what)...)
}

// ReadAll goes on past a wrong value, and returns the mistakes in the order of the file.
func (f Fields) ReadAll(node *yaml.Node, what string) (mistakes []error) {
	given, err := Mapping(node, what, f.Names())
	if err != nil {
		return []error{err}
	}
	inFileOrder := func(a, b string) int {
		return cmp.Or(given[a].Line-given[b].Line, given[a].Column-given[b].Column)
	}
	for _, key := range slices.SortedFunc(maps.Keys(given), inFileOrder) {
		if err := f[key](given[key], key); err != nil {
			mistakes = append(mistakes, err)
		}
	}
	return mistakes
}

// ValueOf returns the value of a key in any letter case, or nil.
func ValueOf(mapping *yaml.Node, key string) *yaml.Node {
	mapping = Resolve(mapping)
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if strings.EqualFold(Resolve(mapping.Content[i]).Value, key) {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// CheckVersion refuses a file that gives a version other than 1 to this one. Call it before the keys are
// read, or a file of a later version would fail with an error about its unknown keys.
func CheckVersion(root *yaml.Node, version int) error {
	given := ValueOf(root, "version")
	if given == nil {
		return nil
	}
	text := Resolve(given).Value
	if n, err := strconv.Atoi(strings.TrimSuffix(text, ".0")); err != nil || n < 1 || n > version {
		return At(given, "unknown version %.20q: this release reads `version: %d`, and a later one needs an upgrade", text, version)
	}
	return nil
}

// Skip is the reader of a key that is read elsewhere.
func Skip(*yaml.Node, string) error { return nil }

// Optional lets a setting be turned off with "" or with no value.
func Optional(read Reader) Reader {
	return func(node *yaml.Node, what string) error {
		if text, err := Text(node, what); Absent(node) || err == nil && text == "" {
			return nil
		}
		return read(node, what)
	}
}

// Checked runs a check after a value has been read, and puts the line on its error.
func Checked(read Reader, check func() error) Reader {
	return func(node *yaml.Node, what string) error {
		if err := read(node, what); err != nil {
			return err
		}
		if err := check(); err != nil {
			return At(node, "%v", err)
		}
		return nil
	}
}

// EachInto reads a list. The example shows in the error for a value that is not one.
func EachInto[T any](target *[]T, example string, read func(node *yaml.Node, earlier []T) (T, error)) Reader {
	return func(node *yaml.Node, what string) error {
		items, err := Sequence(node, what, example)
		for _, item := range items {
			value, err := read(item, *target)
			if err != nil {
				return err
			}
			*target = append(*target, value)
		}
		return err
	}
}

// LetterCase says whether two names that differ only in case are the same name.
type LetterCase int

// The two ways to compare names.
const (
	CaseMatters LetterCase = iota
	CaseIgnored
)

// Entry is an entry of a mapping whose keys the user chooses.
type Entry struct {
	Name       string
	Key, Value *yaml.Node
}

// EachNamed reads a mapping whose keys the user chooses. The example shows in the error for a value that is not one.
func EachNamed(names LetterCase, example string, read func(Entry) error) Reader {
	return func(node *yaml.Node, what string) error {
		if Absent(node) {
			return nil
		}
		if Resolve(node).Kind != yaml.MappingNode {
			return At(node, "%s must be names and values, not %s: write it like `%[1]s: %[3]s`", what, Describe(node), example)
		}
		seen := map[string]bool{}
		for pair := range slices.Chunk(Resolve(node).Content, 2) {
			name, err := Text(pair[0], "a name in "+what)
			if err != nil {
				return err
			}
			key := name
			if names == CaseIgnored {
				key = strings.ToLower(name)
			}
			if seen[key] {
				return At(pair[0], "%.64s is given twice in %s: keep one", name, what)
			}
			seen[key] = true
			if err := read(Entry{name, pair[0], pair[1]}); err != nil {
				return err
			}
		}
		return nil
	}
}
