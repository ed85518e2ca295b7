package main

import (
	"testing"

	"blaiseboard/internal/testkit/surface"
)

func TestReleasedCommandsAndFlagsRemain(t *testing.T) {
	surface.Check(t, "blaiseboard-commands", surface.Commands(rootCommand()))
}
