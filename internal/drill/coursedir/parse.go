package coursedir

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/sys/yamlfile"
	"blaiseboard/model"
)

var (
	topKeys      = []string{"version", "name", "bookmarks"}
	bookmarkKeys = []string{"session", "event", "note", "label", "reason", "kind", "telling"}
)

// courseFile is what course.yml says.
type courseFile struct {
	root    *yaml.Node
	name    string
	entries []entry
}

// entry is a bookmark as it is written, with the nodes that give its lines.
type entry struct {
	drill.Bookmark
	node   *yaml.Node
	fields map[string]*yaml.Node
}

// parse goes on past a mistake wherever it can, and leaves out the bookmarks that have one.
func parse(data []byte) (file courseFile, mistakes []error) {
	var err error
	if file.root, err = yamlfile.Document(data, topKeys); err != nil {
		return file, []error{err}
	}
	if err := checkVersion(file.root); err != nil {
		return file, []error{err}
	}
	top, err := yamlfile.Mapping(file.root, "the file", topKeys)
	if err != nil {
		return file, []error{err}
	}
	if file.name, err = textOf(top, "name"); err != nil {
		mistakes = append(mistakes, err)
	}
	file.name = strings.Join(strings.Fields(file.name), " ")
	items, err := yamlfile.Sequence(top["bookmarks"], "bookmarks", "[{session: ..., event: ...}]")
	if err != nil {
		mistakes = append(mistakes, err)
	}
	for _, item := range items {
		e, wrong := parseEntry(item)
		if len(wrong) == 0 {
			file.entries = append(file.entries, e)
		}
		mistakes = append(mistakes, wrong...)
	}
	return file, mistakes
}

// checkVersion runs first. Otherwise a file of a later version would fail with an error about its unknown keys.
func checkVersion(root *yaml.Node) error {
	given := valueOf(root, "version")
	if given == nil {
		return yamlfile.At(root, "the file needs `version: %d`", version)
	}
	if text := yamlfile.Resolve(given).Value; text != strconv.Itoa(version) {
		return yamlfile.At(given, "unknown version %.20q: this release reads `version: %d`, and a later one needs an upgrade", text, version)
	}
	return nil
}

// valueOf returns the value of a key in any letter case, or nil.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func textOf(fields map[string]*yaml.Node, key string) (string, error) {
	if yamlfile.Absent(fields[key]) {
		return "", nil
	}
	text, err := yamlfile.Text(fields[key], key)
	return strings.TrimSpace(text), err
}

func parseEntry(node *yaml.Node) (e entry, mistakes []error) {
	fields, err := yamlfile.Mapping(node, "a bookmark", bookmarkKeys)
	if err != nil {
		return e, []error{err}
	}
	text := func(key string) string {
		value, err := textOf(fields, key)
		if err != nil {
			mistakes = append(mistakes, err)
		}
		return value
	}
	e = entry{node: node, fields: fields, Bookmark: drill.Bookmark{
		Session: text("session"), Event: text("event"), Note: text("note"),
		Label: drill.Label{Verdict: model.Verdict(strings.ToLower(text("label"))), Reason: text("reason"), Kind: strings.ToLower(text("kind")), Telling: text("telling")},
	}}
	if len(mistakes) > 0 {
		return e, mistakes
	}
	if e.Session == "" || e.Event == "" {
		mistakes = append(mistakes, yamlfile.At(node, "a bookmark needs a session and an event"))
	}
	if err := e.checkLabel(); err != nil {
		mistakes = append(mistakes, err)
	}
	return e, mistakes
}

func (e entry) checkLabel() error {
	switch label := e.Label; {
	case label == drill.Label{}:
	case label.Verdict == "":
		return yamlfile.At(e.node, "a reason, a kind or a telling line needs `label: allow` or `label: deny`")
	case label.Verdict != model.Allow && label.Verdict != model.Deny:
		return yamlfile.At(e.fields["label"], "the label is allow or deny, not %.40q", label.Verdict)
	case label.Reason == "":
		return yamlfile.At(e.fields["label"], "this label needs a reason, which the trainee is shown")
	}
	return nil
}

// inLineOrder sorts mistakes by the line that each begins with.
func inLineOrder(mistakes []error) []error {
	lineOf := func(err error) (line int) {
		_, _ = fmt.Sscanf(err.Error(), "line %d:", &line) // One with no line goes first.
		return line
	}
	slices.SortStableFunc(mistakes, func(a, b error) int { return lineOf(a) - lineOf(b) })
	return mistakes
}

var errChanged = errors.New("course.yml now has a mistake, so it is left as it is: run blaiseboard course check")
