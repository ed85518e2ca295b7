package render_test

import (
	"fmt"
	"strings"
	"testing"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/testkit"
	"blaiseboard/ui/internal/render"
)

func shownAs(t *testing.T, input map[string]any) string {
	raw, err := wire.Encode(input)
	testkit.Must(t, err)
	return render.PlainText(render.Input(string(raw)))
}

func TestOneChangedLineInAWholeFileShowsAsItsHunk(t *testing.T) {
	for count, rest := range map[int]string{600: "297", 60_000: "59697"} {
		var file strings.Builder
		for i := range count {
			fmt.Fprintf(&file, "line %d\n", i+1)
		}
		after := strings.Replace(file.String(), "line 300\n", "changed\n", 1)
		testkit.Equal(t, shownAs(t, map[string]any{"file_path": "a", "old_string": file.String(), "content": after}),
			"overwrite a  +1 −1\n⋮ 296 unchanged lines\nline 297\nline 298\nline 299\n- line 300\n+ changed\nline 301\nline 302\nline 303\n⋮ "+rest+" unchanged lines")
	}
}

func TestAMoveShowsBothPathsAndADeletionSaysSo(t *testing.T) {
	testkit.Equal(t, shownAs(t, map[string]any{
		"file_path": "secrets/key", "move_to": "key.txt", "old_string": "", "new_string": "",
		"more_edits": []any{map[string]any{"file_path": "old", "deleted": true, "old_string": "x", "new_string": ""}},
	}), "move secrets/key to key.txt  +0 −0\n\ndelete old  +0 −1\n- x")
}
