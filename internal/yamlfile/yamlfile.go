// Package yamlfile reads YAML that people type, with errors that name the line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxBytes bounds a file.
const MaxBytes = 256 << 10

// ErrEmpty is returned for a file with nothing in it.
var ErrEmpty = errors.New("it is empty: it needs at least `version: 1`")

// Read returns as much of a file as [Document] needs to judge it.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxBytes+1))
}

// Document returns the root of a file's one document.
// Its top keys tell a title above them from a key that lost its colon.
func Document(data []byte, topKeys []string) (*yaml.Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d KiB", MaxBytes>>10)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(withoutTitle(bytes.TrimPrefix(data, []byte("\ufeff")), topKeys)))
	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, ErrEmpty
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%s (this is not valid YAML: check the indentation, and quote text that holds a colon)", strings.TrimPrefix(err.Error(), "yaml: "))
		case Absent(doc.Content[0]):
		case root != nil:
			return nil, At(doc.Content[0], "a second document begins here: remove the `---` above it")
		default:
			root = doc.Content[0]
		}
	}
}

var titleLine = regexp.MustCompile(`^([\pL\d]+)[^:\[\]{}]*$`)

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
