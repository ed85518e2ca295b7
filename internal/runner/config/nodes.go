package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

func at(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

func resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func absent(node *yaml.Node) bool { return node == nil || resolve(node).ShortTag() == "!!null" }

func describe(node *yaml.Node) string {
	switch resolve(node).Kind {
	case yaml.MappingNode:
		return "keys and values"
	case yaml.SequenceNode:
		return "a list"
	}
	if absent(node) {
		return "nothing"
	}
	return "text"
}

// text takes any scalar as it was written, so that `start: true` is the command true.
func text(node *yaml.Node, what string) (string, error) {
	if resolve(node).Kind != yaml.ScalarNode || absent(node) {
		return "", at(node, "%s must be text, not %s: write it in quotes, or after `|` on lines of its own", what, describe(node))
	}
	return resolve(node).Value, nil
}

func sequence(node *yaml.Node, what, example string) ([]*yaml.Node, error) {
	if absent(node) {
		return nil, nil
	}
	if resolve(node).Kind != yaml.SequenceNode {
		return nil, at(node, "%s must be a list, not %s: write it like `%[1]s: %[3]s`", what, describe(node), example)
	}
	return resolve(node).Content, nil
}

// mapping returns the values by key. A key may be in any letter case.
func mapping(node *yaml.Node, what string, known []string) (map[string]*yaml.Node, error) {
	fields := map[string]*yaml.Node{}
	if absent(node) {
		return fields, nil
	}
	if resolve(node).Kind != yaml.MappingNode {
		return nil, at(node, "%s must be keys and values, not %s: %s", what, describe(node), suggest("", known))
	}
	for pair := range slices.Chunk(resolve(node).Content, 2) {
		key := strings.ToLower(resolve(pair[0]).Value)
		switch {
		case !slices.Contains(known, key):
			return nil, at(pair[0], "unknown key %.64q in %s: %s", resolve(pair[0]).Value, what, suggest(key, known))
		case fields[key] != nil:
			return nil, at(pair[0], "%s is given twice in %s: keep one", key, what)
		}
		fields[key] = pair[1]
	}
	return fields, nil
}

// nearest returns the known word that word is a likely slip for, or "".
func nearest(word string, known []string) string {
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

func suggest(word string, known []string) string {
	if len(known) == 0 {
		return "it takes none"
	}
	if match := nearest(word, known); match != "" {
		return fmt.Sprintf("did you mean %q?", match)
	}
	return "use " + strings.Join(known, ", ")
}
