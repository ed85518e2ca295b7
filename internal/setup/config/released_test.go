package config_test

import (
	"testing"

	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/testkit/surface"
)

func TestReleasedConfigKeysAndKeyNamesRemain(t *testing.T) {
	const unknown = surface.Unknown
	parse := func(file []byte) error {
		_, err := config.Parse(file)
		return err
	}
	surface.Check(t, "blaiseboard-config", surface.ConfigWords(t, parse, map[string]string{
		"":                  unknown + ": 1",
		"keys.":             "keys: {" + unknown + ": 1}",
		"notify.":           "notify: {" + unknown + ": 1}",
		"rules[].":          "rules: [{" + unknown + ": 1}]",
		"rules[].verdict: ": "rules: [{verdict: " + unknown + "}]",
		"sources[].":        "sources: [{" + unknown + ": 1}]",
		"sources[].type: ":  "sources: [{type: " + unknown + "}]",
		"theme: ":           "theme: " + unknown,
	}))
}
