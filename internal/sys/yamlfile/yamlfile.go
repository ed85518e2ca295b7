// Package yamlfile reads YAML that people type, with errors that name the line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"sort"
	"strings"

	"blaiseboard/internal/sys/textfile"

	"go.yaml.in/yaml/v3"
)

// MaxBytes bounds a file.
const MaxBytes = 256 << 10

// ErrEmpty is returned for a file with nothing in it.
var ErrEmpty = errors.New("it is empty: it needs at least `version: 1`")

// Read returns a file. If the file is too large, it returns just enough for [Document] to refuse it.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxBytes+1))
}

// Document returns the root of a file's one document.
// A title above the first key is skipped, unless it looks like one of topKeys without its colon.
func Document(data []byte, topKeys []string) (*yaml.Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d KiB", MaxBytes>>10)
	}
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	data = withoutTitle(fenceLine.ReplaceAll(data, []byte("#")), topKeys)
	if line := lineOf(noBreakSpace, data); line > 0 {
		return nil, fmt.Errorf("line %d: it has a no-break space, as text copied from a web page can: retype its spaces", line)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, ErrEmpty
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err, data)
		case Absent(doc.Content[0]):
		case root != nil:
			return nil, At(doc.Content[0], "a second document begins here: remove the `---` above it")
		default:
			root = doc.Content[0]
		}
	}
}

var (
	titleLine = regexp.MustCompile(`^([\pL\d]+)[^:\[\]{}]*$`)
	fenceLine = regexp.MustCompile("(?m)^```")
	tabIndent = regexp.MustCompile(`(?m)^ *\t\s*[^\s#]`)
	// Outside quotes, a no-break space would become part of a key or of a command's name, unseen.
	noBreakSpace = regexp.MustCompile(`(?m)^[^#"'\n]*\x{A0}`)
)

func syntaxError(err error, data []byte) error {
	advice := "check the indentation, and quote text that holds a colon"
	if line := lineOf(tabIndent, data); line > 0 {
		advice = fmt.Sprintf("line %d is indented with a tab, and YAML takes only spaces", line)
	}
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if !strings.HasPrefix(cause, "line ") {
		cause = fmt.Sprintf("line %d: %s", lineThatCauses(err, data), cause)
	}
	return fmt.Errorf("%s (this is not valid YAML: %s)", cause, advice)
}

// lineThatCauses places an error for which the parser gives no line: one on the
// first line, an unknown anchor, or a bad character.
func lineThatCauses(err error, data []byte) int {
	lines := slices.Collect(bytes.Lines(data))
	return 1 + sort.Search(len(lines)-1, func(i int) bool {
		again := yaml.Unmarshal(slices.Concat(lines[:i+1]...), new(yaml.Node))
		return again != nil && again.Error() == err.Error()
	})
}

// lineOf returns the line on which a pattern first matches, or 0.
func lineOf(pattern *regexp.Regexp, data []byte) int {
	match := pattern.FindIndex(data)
	if match == nil {
		return 0
	}
	return 1 + bytes.Count(data[:match[1]], []byte("\n"))
}

// withoutTitle turns lines of prose above the first key into comments, so that line numbers hold.
func withoutTitle(data []byte, topKeys []string) []byte {
	var out []byte
	for line := range bytes.Lines(data) {
		words := titleLine.FindSubmatch(line)
		if trimmed := bytes.TrimSpace(line); len(trimmed) > 0 && trimmed[0] != '#' {
			if words == nil || Nearest(string(words[1]), topKeys) != "" {
				break
			}
			out = append(out, '#')
		}
		out, data = append(out, line...), data[len(line):]
	}
	return append(out, data...)
}
