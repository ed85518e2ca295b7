package scriptedacp

import (
	"os"
	"path/filepath"
	"testing"

	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/testkit"
)

// frozenMemory is version 1 of the format, and must stay readable.
const frozenMemory = `{"version":1,"asked":["Water the plants."],"carried_micros":10000}`

func TestMemoryVersion1StillOpensAndANewerOneIsLeftAlone(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	m := memory{id: "chat_01"}
	path := m.path()
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(t, os.WriteFile(path, []byte(frozenMemory), 0o600))
	testkit.Must(t, m.load("chat_01"))
	testkit.Equal(t, m.Asked, []string{"Water the plants."})
	testkit.Equal(t, m.spent, agent.Cent)

	const newer = `{"version":2,"asked":["x"]}`
	testkit.Must(t, os.WriteFile(path, []byte(newer), 0o600))
	if m.load("chat_01") == nil {
		t.Fatal("a newer version was read")
	}
	testkit.Must(t, m.close())
	kept, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.Equal(t, string(kept), newer)
}
