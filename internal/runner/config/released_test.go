package config_test

import (
	"testing"

	"blaiseboard/internal/runner/config"
	"blaiseboard/internal/testkit/surface"
)

func TestReleasedConfigKeysRemain(t *testing.T) {
	const unknown, setup = surface.Unknown, "version: 1\nsetup:\n  - "
	parse := func(file []byte) error {
		_, err := config.Parse(file)
		return err
	}
	surface.Check(t, "blaise-agent-config", surface.ConfigWords(t, parse, map[string]string{
		"":                      unknown + ": 1",
		"setup[].":              setup + unknown + ": 1",
		"setup[].use: ":         setup + "use: " + unknown,
		"blaise:shell ":         setup + "{use: 'blaise:shell', with: {" + unknown + ": 1}}",
		"blaise:docker ":        setup + "{use: 'blaise:docker', with: {" + unknown + ": 1}}",
		"blaise:docker pause: ": setup + "{use: 'blaise:docker', with: {image: x, pause: " + unknown + "}}",
	}))
}
