package render

import (
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
)

func TestACallsEntryGivesOnlyWhatCounted(t *testing.T) {
	for want, lines := range map[string][]string{
		"→ blocked by policy → result 2": {"call c bash none x", `result c no {"is_error":true}`, `blaiseboard.blocked {"tool_use_id":"c"}`},
		"→ allowed → result 5":           {"call c bash ask x", "confirm c allow", "confirm c deny", "result c started", "result c ended"},
	} {
		view := NewLogView()
		view.SetLog(wiretest.Log(lines...))
		testkit.Equal(t, strings.Join(view.noteAnswers(new(logEntry), 0), " "), want)
	}
}
