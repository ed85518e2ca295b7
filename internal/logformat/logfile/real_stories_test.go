//go:build realagents

package logfile_test

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/feed"
	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/internal/testkit/mockmodel"
	"blaiseboard/model"
)

// ending is what a session must come to.
type ending struct {
	state                                 model.State
	last, calls, files, forkedFrom, title string
	threads, takenBack                    int
}

type played struct {
	session string
	want    ending
	// replies is how many the mock model sent for it.
	replies int64
}

// stories holds the sessions that were played, one after another, by the feature that each shows.
type stories struct {
	*bench
	byName  map[string]played
	replies int64
}

func newStories(b *bench) *stories { return &stories{bench: b, byName: map[string]played{}} }

// add takes every reply since the last story for this one's.
func (s *stories) add(name, session string, want ending) {
	s.byName[name] = played{session, want, s.Answered() - s.replies}
	s.replies = s.Answered()
}

func (p played) check(t *testing.T, s feed.Explained) {
	report := s.Ledger.Report(s.Row.Summary)
	got := ending{
		state: report.State, last: report.LastMessage.Value, calls: callsOf(s), forkedFrom: report.ForkedFrom,
		threads: len(report.Threads), takenBack: takenBack(s),
	}
	for _, path := range report.FilesChanged {
		got.files += filepath.Base(path)
	}
	if p.want.title != "" {
		got.title = s.Row.Title
	}
	if got != p.want || len(report.Warnings) > 0 {
		t.Errorf("got  %+v, with the warnings %q\nwant %+v", got, report.Warnings, p.want)
	}
	testkit.Equal(t, *cmp.Or(report.Tokens, new(model.Tokens)), model.Tokens{
		Input: p.replies * mockmodel.InputTokens, CacheRead: p.replies * mockmodel.CachedTokens, Output: p.replies * mockmodel.OutputTokens,
	})
}

// check reads the agent's own directory of logs, which must hold the stories' sessions and no other.
func (s *stories) check(t *testing.T, agent, dir string) {
	read := logtest.Files(filepath.Join(s.home, dir))
	testkit.Must(t, read.Err)
	t.Logf("%s %s: %d sessions, and %d replies from the mock model", agent, read.Sessions[0].Row.Origin.AgentVersion, len(read.Sessions), s.replies)
	for name, story := range s.byName {
		t.Run(name, func(t *testing.T) {
			i := slices.IndexFunc(read.Sessions, func(s feed.Explained) bool { return s.Row.ID == story.session })
			if i < 0 {
				t.Fatalf("no session %s", story.session)
			}
			story.check(t, read.Sessions[i])
			row := read.Sessions[i].Row
			testkit.Equal(t, row.Agent+" "+row.Origin.Directory+" "+row.Origin.Branch, agent+" "+s.repo+" "+benchBranch)
			testkit.Contains(t, s.Requests()[0].Body, `"model":"`+row.Origin.Model+`"`)
			testkit.Equal(t, row.Origin.AgentVersion != "" && !row.Created.IsZero() && !row.LastEvent.Before(row.Created), true)
		})
	}
	t.Run("no other session", func(t *testing.T) { testkit.Equal(t, len(read.Sessions), len(s.byName)) })
	reportNewRecords(t, agent, filepath.Join(s.home, dir))
}

// checkStream reads what the agent printed during a story, which must tell the same.
func (s *stories) checkStream(t *testing.T, agent, name, file string) {
	s.keep(t, file)
	t.Run(name+", as printed", func(t *testing.T) { s.byName[name].check(t, logtest.Files(filepath.Join(s.home, file)).One(t)) })
	reportNewRecords(t, agent+", printed", filepath.Join(s.home, file))
}

// reportNewRecords names each kind of record that the list lacks. Which of them come varies from run to run, so that is no failure.
func reportNewRecords(t *testing.T, source, root string) {
	const list = "testdata/known-records.txt"
	known := strings.Split(testkit.Read(t, list), "\n")
	kinds := map[string]bool{}
	testkit.Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.Contains(entry.Name(), ".jsonl") {
			return err
		}
		for line := range strings.Lines(testkit.Read(t, path)) {
			record, err := new(agentlog.Parser).Parse([]byte(line))
			if err != nil {
				return err
			}
			item := gjson.Get(line, "payload.item.type").Str + gjson.Get(line, "item.type").Str
			kinds[strings.TrimSpace(source+": "+agentlog.KindOf(record)+" "+item)] = true
		}
		return nil
	}))
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if !slices.Contains(known, kind) {
			t.Logf("new record: %s", kind)
		}
	}
}
