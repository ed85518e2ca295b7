package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// At is an error that names the line of a node.
func At(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

// Resolve follows an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Absent reports whether a value is missing or null.
func Absent(node *yaml.Node) bool { return node == nil || Resolve(node).ShortTag() == "!!null" }

// Describe names the kind of a value, for an error.
func Describe(node *yaml.Node) string {
	switch Resolve(node).Kind {
	case yaml.MappingNode:
		return "keys and values"
	case yaml.SequenceNode:
		return "a list"
	}
	if Absent(node) {
		return "nothing"
	}
	return "text"
}

// Text takes any scalar as it was written, so that `start: true` is the command true.
func Text(node *yaml.Node, what string) (string, error) {
	if Resolve(node).Kind != yaml.ScalarNode || Absent(node) {
		return "", At(node, "%s must be text, not %s: write it in quotes, or after `|` on lines of its own", what, Describe(node))
	}
	return Resolve(node).Value, nil
}

// Sequence returns the items of a list.
func Sequence(node *yaml.Node, what, example string) ([]*yaml.Node, error) {
	if Absent(node) {
		return nil, nil
	}
	if Resolve(node).Kind != yaml.SequenceNode {
		return nil, At(node, "%s must be a list, not %s: write it like `%[1]s: %[3]s`", what, Describe(node), example)
	}
	return Resolve(node).Content, nil
}

// Mapping returns the values by key. A key may be in any letter case.
func Mapping(node *yaml.Node, what string, known []string) (map[string]*yaml.Node, error) {
	fields := map[string]*yaml.Node{}
	if Absent(node) {
		return fields, nil
	}
	if Resolve(node).Kind != yaml.MappingNode {
		return nil, At(node, "%s must be keys and values, not %s: %s", what, Describe(node), Suggest("", known))
	}
	for pair := range slices.Chunk(Resolve(node).Content, 2) {
		key := strings.ToLower(Resolve(pair[0]).Value)
		switch {
		case !slices.Contains(known, key):
			return nil, At(pair[0], "unknown key %.64q in %s: %s", Resolve(pair[0]).Value, what, Suggest(key, known))
		case fields[key] != nil:
			return nil, At(pair[0], "%s is given twice in %s: keep one", key, what)
		}
		fields[key] = pair[1]
	}
	return fields, nil
}

// Nearest returns the known word that word is probably a typo of, or "".
func Nearest(word string, known []string) string {
	best, least := "", 3
	for _, candidate := range known {
		if len(word) > len(candidate)+least {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), candidate); d < least && d < len(word) && d < len(candidate)-1 {
			best, least = candidate, d
		}
	}
	return best
}

// Suggest says what to write in place of an unknown word.
func Suggest(word string, known []string) string {
	if len(known) == 0 {
		return "it takes none"
	}
	if match := Nearest(word, known); match != "" {
		return fmt.Sprintf("did you mean %q?", match)
	}
	return "use " + strings.Join(known, ", ")
}
