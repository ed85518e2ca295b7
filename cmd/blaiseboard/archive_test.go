package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
)

func TestWithTheArchiveOffAWatcherKeepsRowsAndNoEvents(t *testing.T) {
	s := newScript(t)
	s.host.Add("s", "Feed the axolotl", "running", "call c0 bash allow ls", "result c0 zebrafish", "call c1 bash ask make", "idle requires_action c1")
	oldCache := filepath.Join(s.Home, ".cache/blaiseboard/board-0123456789abcdef.json")
	testkit.Must(t, os.MkdirAll(filepath.Dir(oldCache), 0o700))
	testkit.Must(t, os.WriteFile(oldCache, []byte(`{"version":2,"sessions":[{"id":"old","title":"quokka"}]}`), 0o600))
	s.Write("off.yml", "archive: false\nnotify:\n  command: cat >>told.jsonl\n")

	said := s.watchUntilTold(1, "off.yml") + s.sh(0, "archive --config off.yml 2>&1")
	testkit.Contains(t, said, "0 events in 0 sessions")
	testkit.Equal(t, strings.Contains(said, "now kept on disk") || strings.Contains(said, "Lacks"), false)
	kept := fmt.Sprint(filesUnder(t, s.Home))
	testkit.Equal(t, []bool{strings.Contains(kept, "axolotl"), strings.Contains(kept, "zebrafish"), strings.Contains(kept, "quokka")}, []bool{true, false, false})
	testkit.Contains(t, s.sh(0, "search --config off.yml zebrafish"), "zebrafish")

	testkit.Contains(t, s.sh(0, "search zebrafish 2>&1"), "zebrafish", "now kept on disk")
	testkit.Contains(t, s.sh(0, "archive"), "5 events in 1 session")
}
