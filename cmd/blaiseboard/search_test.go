//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
)

var migrates = []string{"running", "message Apply the migration", "call c0 read allow db/0042.sql", "result c0 CREATE INDEX", "call c1 bash ask make migrate"}

func TestSearchWorksLiveThenWithTheSourceDownAndOnLogs(t *testing.T) {
	s := newScript(t)
	s.host.Add("s", "Schema work", migrates...)
	s.host.Add("other", "", "running", "says nothing here")
	testkit.Contains(t, s.sh(0, "search CREATE ind"), "is now kept on disk", "Schema work", "CREATE INDEX", "1 hit; 0 sessions not covered")
	s.sh(0, "export s -o log.jsonl")
	s.host.Stop()
	for _, line := range []string{"search --json file:0042.sql", "search --json --in log.jsonl file:0042.sql"} {
		testkit.Equal(t, gjson.Get(s.sh(0, line+" 2>/dev/null"), "[session,event,snippet]").Raw, `["s","c0","read db/0042.sql"]`)
	}
	said := s.sh(0, "search --limit 1 migr")
	testkit.Contains(t, said, "cannot reach", "the first 1 hit")
	testkit.Equal(t, strings.Contains(said, "is now kept on disk"), false)
	testkit.Contains(t, s.sh(2, "search state:nope"), "not a state")
}

func TestCallsNamesWhoDecidedAndRulesAreTriedOnTheArchive(t *testing.T) {
	s := newScript(t)
	s.host.Add("s", "", migrates...)
	s.sh(0, "deny s c1")
	testkit.Equal(t, gjson.Get(s.sh(0, "calls --json verdict:deny 2>/dev/null"), "[session,event,brief,result,by]").Raw, `["s","c1","make migrate","denied","person"]`)
	testkit.Contains(t, s.sh(0, "calls by:policy"), "1  read: db/0042.sql", "ok · by policy · s c0", "1 call; 0 sessions not covered")
	s.Write("rules.yml", "rules:\n  - {verdict: allow, tool: bash, command: make migrate}\n")
	testkit.Contains(t, s.sh(3, "--config rules.yml rules test"), "a person DENIED: 1 call")
}

func TestTheArchiveCanBeSeenClearedAndTurnedOff(t *testing.T) {
	s := newScript(t)
	s.host.Add("s", "", migrates...)
	s.host.Add("doomed", "", "running", "says zq7xkcd", "idle end_turn")
	holds := func() string { return gjson.Get(s.sh(0, "archive --json"), "[sessions,events]").Raw }
	s.sh(0, "ls")
	testkit.Equal(t, holds(), "[2,8]")
	s.sh(0, "delete doomed --yes")
	testkit.Equal(t, holds(), "[1,5]")
	testkit.Equal(t, strings.Contains(testkit.Read(t, filepath.Join(s.Home, ".local/state/blaiseboard/archive.db")), "q7xkcd"), false)
	testkit.Contains(t, s.sh(0, "archive"), "archive.db", "of at most 2.0 GB", "5 events in 1 session")
	s.sh(0, "archive clear")
	s.Write("off.yml", "archive: false\n")
	testkit.Contains(t, s.sh(0, "--config off.yml search migration"), "1 hit; 0 sessions not covered")
	testkit.Equal(t, holds(), "[0,0]")
	s.Write("limits.yml", "archive: {max_age: 7 days, max_size: 500mb}\n")
	testkit.Equal(t, gjson.Get(s.sh(0, "--config limits.yml archive --json"), "[max_age_seconds,max_bytes]").Raw, "[604800,500000000]")
	s.Write("limits.yml", "archive:\n  max_size: 1,5GB\n")
	testkit.Contains(t, s.sh(1, "--config limits.yml archive"), "line 2", "such as 500MB")
}

func TestAFullDiskCostsOnlyTheArchive(t *testing.T) {
	s := newScript(t)
	s.host.Add("first", "", migrates...)
	s.sh(0, "ls")
	for i := range 40 {
		s.host.Add(fmt.Sprint("s", i), "", "says "+strings.Repeat(fmt.Sprintf("word%d ", i), 10), "says migration "+fmt.Sprint(make([]int, 2000)))
	}
	// No file may grow past 40 KiB, which is less than the archive needs.
	testkit.Contains(t, s.Run(0, "sh", "-c", "ulimit -f 80; blaiseboard search migration"), "cannot be used", "41 hits")
	said := s.sh(0, "search migration")
	testkit.Contains(t, said, "41 hits; 0 sessions not covered")
	testkit.Equal(t, strings.Contains(said, "corrupt"), false)
}

func TestASearchOfOneRunnerLeavesOutTheRestOfTheArchive(t *testing.T) {
	s, runner := newScript(t), hostmock.Start(t)
	s.host.Add("hosted", "", "running", "says needle")
	runner.Add("mine", "", "running", "says needle")
	s.sh(0, "ls")
	s.Env = append(s.Env, "BLAISE_TOKEN="+hostmock.Key)
	found := s.sh(0, "search --json --url "+runner.URL+" needle 2>/dev/null")
	testkit.Equal(t, gjson.Get(found, "..#.session").Raw, `["mine"]`)
}
