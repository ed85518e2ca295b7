package render_test

import (
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/ui/internal/render"
)

func TestEachChangeOfAPatchIsADiff(t *testing.T) {
	const first = `{"file_path":"a.go","old_string":"one\n","new_string":"two\n","more_edits":[`
	shown := render.PlainText(render.Input(first + `{"file_path":"b.go","old_string":"three\n","new_string":"four\n"},{"file_path":"c.go","change":"delete"}]}`))
	testkit.Contains(t, shown, "edit a.go", "edit b.go", "three", "four", "c.go", "change: delete")
	testkit.Equal(t, strings.Contains(shown, "old_string"), false)
	testkit.Contains(t, render.PlainText(render.Input(first+`{"file_path":"b.go"},"odd"]}`)), "more_edits", "b.go", "odd")
}
