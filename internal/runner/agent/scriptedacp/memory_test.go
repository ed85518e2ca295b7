package scriptedacp

import (
	"os"
	"path/filepath"
	"testing"

	"blaiseboard/internal/runner/agent"
	rt "blaiseboard/internal/runner/runnertest"
)

// frozenMemory is version 1 of the format, and must stay readable.
const frozenMemory = `{"version":1,"asked":["Water the plants."],"carried_micros":10000}`

func TestMemoryVersion1StillOpensAndANewerOneIsLeftAlone(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	m := memory{id: "chat_01"}
	path := m.path()
	rt.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	rt.Check(t, os.WriteFile(path, []byte(frozenMemory), 0o600))
	rt.Check(t, m.load("chat_01"))
	rt.Equal(t, m.Asked, []string{"Water the plants."})
	rt.Equal(t, m.spent, agent.Cent)

	const newer = `{"version":2,"asked":["x"]}`
	rt.Check(t, os.WriteFile(path, []byte(newer), 0o600))
	if m.load("chat_01") == nil {
		t.Fatal("a newer version was read")
	}
	rt.Check(t, m.close())
	kept, err := os.ReadFile(path)
	rt.Check(t, err)
	rt.Equal(t, string(kept), newer)
}
