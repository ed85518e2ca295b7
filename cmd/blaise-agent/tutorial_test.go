package main

import (
	"testing"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
)

func TestTheTutorial(t *testing.T) {
	t.Parallel()
	p := rt.Follow(t, "runner-tutorial.md")
	testkit.Equal(t, p.Read("lifecycle.log"), "start\npause, may resume true\nresume\npause, may resume false\nteardown, closed\n")
}

func TestTheDockerHowTo(t *testing.T) {
	t.Parallel()
	rt.Follow(t, "docker.md", "debian:12-slim", rt.Image(t, ""))
}
