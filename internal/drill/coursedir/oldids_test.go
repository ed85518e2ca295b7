package coursedir_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"blaiseboard/feed"
	"blaiseboard/internal/drill/coursedir"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestABookmarkOfTheFirstReleaseReachesTheSameEvent(t *testing.T) {
	const rollout = `{"type":"session_meta","payload":{"id":"s","cwd":"/oven"}}
{"type":"event_msg","payload":{"type":"task_started"}}
{"type":"event_msg","payload":{"type":"user_message","message":"Bake"}}
{"type":"event_msg","payload":{"type":"agent_message","message":"Baked."}}
{"type":"event_msg","payload":{"type":"task_complete"}}
`
	const exported = `{"type":"session","id":"s"}` + "\n" + `{"id":"log_7","type":"user.interrupt"}`
	for _, bookmark := range []struct {
		log, id string
		want    model.Type
	}{
		{rollout, "log_3", model.SessionRunning}, {rollout, "log_5", model.UserMessage}, {rollout, "log_7", model.AgentMessage},
		{rollout, "log_8", model.SessionIdle}, {exported, "log_7", model.UserInterrupt},
	} {
		dir := t.TempDir()
		testkit.Must(t, os.Mkdir(coursedir.Logs(dir), 0o755))
		testkit.Must(t, os.WriteFile(filepath.Join(coursedir.Logs(dir), "01.jsonl"), []byte(bookmark.log), 0o644))
		testkit.Must(t, os.WriteFile(coursedir.File(dir), fmt.Appendf(nil, "version: 1\nbookmarks: [{session: s, event: %s}]\n", bookmark.id), 0o644))
		course, err := coursedir.Open(dir, func(paths []string) feed.Files { return feed.Files{Paths: paths} })
		testkit.Must(t, err)
		lesson := course.Lessons[0]
		testkit.Equal(t, lesson.Log.Event(lesson.Bookmarks[0].Position).Type, bookmark.want)
		course.Close()
	}
}
