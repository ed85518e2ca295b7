package outside

import (
	"encoding/json"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/intake"
	"blaiseboard/internal/sys/yamlfile"
)

// Parse passes any keys and values on, since only the plug knows what it takes.
func Parse(with *yaml.Node, _ string) (json.RawMessage, error) {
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
