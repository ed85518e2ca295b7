package codex

import (
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/internal/text/patch"
)

// AskedPatch gives the changes of a patch, as Codex's daemon lists them, in the shape of a call in a rollout.
// Changes that cannot be read whole are given as they came, so that nothing is left out.
func AskedPatch(changes []byte) agentlog.Tool {
	asTheyCame := agentlog.Named("apply_patch", append(append([]byte(`{"changes":`), changes...), '}'))
	var edits []agentlog.Edit
	for _, change := range gjson.ParseBytes(changes).Array() {
		ofFile := askedEdits(change)
		if len(ofFile) == 0 {
			return asTheyCame
		}
		edits = append(edits, ofFile...)
	}
	if len(edits) == 0 {
		return asTheyCame
	}
	return agentlog.Edits(edits)
}

func askedEdits(change gjson.Result) (edits []agentlog.Edit) {
	path, moveTo, diff := change.Get("path").Str, change.Get("kind.move_path").Str, change.Get("diff")
	if path == "" || len(path) > agentlog.MaxPath || diff.Type != gjson.String {
		return nil
	}
	var hunks []patch.Change
	text := strings.TrimSuffix(diff.Str, "\n\nMoved to: "+moveTo)
	switch change.Get("kind.type").Str {
	case "add":
		hunks = []patch.Change{{Kind: patch.Add, After: diff.Str}}
	case "delete":
		hunks = []patch.Change{{Kind: patch.Delete}}
	case "update":
		hunks = patch.Parse("--- a/f\n+++ b/f\n" + text)
	}
	for _, hunk := range hunks {
		hunk.Path, hunk.MoveTo, moveTo = path, moveTo, ""
		edits = append(edits, editOf(hunk))
	}
	return edits
}
