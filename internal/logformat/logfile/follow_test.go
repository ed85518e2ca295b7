package logfile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/logformat/claudecode"
	"blaiseboard/internal/logformat/codex"
	"blaiseboard/internal/logformat/recording"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/claudehome"
	"blaiseboard/model"
)

func TestALogThatGrowsByAnyStepsGivesTheEventsOfTheWholeFile(t *testing.T) {
	whole := claudehome.New(t, t.TempDir(), 1)
	whole.Asked("Build").Calls("c1", strings.Repeat("é", relativeBuffer)).Ends("c1", "accept", "hook")
	whole.Append("{\"broken\n\r\n")
	whole.Says("Done.").Asked("Again").Calls("c2", "make").Ends("c2", "reject", "user_reject").Says("No.")
	var want []string
	reader := Reader{Warn: func(string) {}, Each: func(item *Item) {
		if item.Line.Kind != recording.Object {
			want = append(want, item.Event.ID)
		}
	}}
	testkit.Must(t, reader.Read(whole.Log))
	testkit.Contains(t, strings.Join(want, " "), "c1", "unreadable", "c2")
	for seed := range uint64(20) {
		random, growing := rand.New(rand.NewPCG(seed, 0)), claudehome.New(t, t.TempDir(), 1)
		follower := Follow(growing.Log, claudecode.Transcript)
		var got []string
		for rest := testkit.Read(t, whole.Log); rest != ""; {
			step := min(len(rest), 1+random.IntN(1<<random.IntN(13)))
			growing.Append(rest[:step])
			rest = rest[step:]
			testkit.Must(t, follower.Read(func(e model.Event) { got = append(got, e.ID) }))
		}
		testkit.Equal(t, got, want)
	}
}

func TestAFollowerFindsASubAgentThatStartsOnALaterDay(t *testing.T) {
	sessions, now := t.TempDir(), time.Now()
	write := func(day time.Time, id, source, words string) string {
		path := filepath.Join(sessions, day.Format("2006/01/02"), "rollout-"+id+".jsonl")
		record := func(kind, payload string) string {
			return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":%s}`+"\n", day.Format(time.RFC3339), kind, payload)
		}
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		text := record("session_meta", `{"id":"`+id+`","source":`+source+`}`) + record("event_msg", `{"type":"task_started"}`) +
			record("event_msg", `{"type":"agent_message","message":"`+words+`"}`)
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	follower := Follow(write(now.AddDate(0, 0, -9), "main", `"cli"`, "first"), codex.Rollout)
	read := func() (said string) {
		follower.FindRelatives(now)
		testkit.Must(t, follower.Read(func(e model.Event) {
			if e.Type == model.AgentMessage || e.Type == model.ThreadMessageReceived {
				said += e.Thread + ":" + e.Text()
			}
		}))
		return said
	}
	testkit.Equal(t, read(), ":first")
	write(now, "other", `"cli"`, "not ours")
	write(now, "child", `{"subagent":{"thread_spawn":{"parent_thread_id":"main"}}}`, "second")
	testkit.Equal(t, read(), "child:second")
	testkit.Equal(t, read(), "")
}
