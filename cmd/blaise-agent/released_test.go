package main

import (
	"testing"

	"blaiseboard/internal/testkit/surface"
)

func TestReleasedCommandsAndFlagsRemain(t *testing.T) {
	surface.Check(t, "blaise-agent-commands", surface.Commands(rootCommand()))
}
