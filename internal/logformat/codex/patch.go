package codex

import (
	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/internal/text/patch"
)

// parsePatch gives each hunk as one edit, and returns nil for a text that is not wholly a patch.
func parsePatch(text string) []agentlog.Edit {
	var edits []agentlog.Edit
	for _, change := range patch.Parse(text) {
		if len(change.Path) > agentlog.MaxPath {
			return nil
		}
		edits = append(edits, editOf(change))
	}
	return edits
}

var changeWords = map[patch.Kind]string{patch.Add: "add", patch.Update: "update", patch.Delete: "delete"}

func editOf(change patch.Change) agentlog.Edit {
	edit := agentlog.Edit{Path: change.Path, MoveTo: change.MoveTo}
	hasLines := change.Before+change.After != ""
	if !hasLines || change.Kind == patch.Delete {
		edit.Change = changeWords[change.Kind]
	}
	switch {
	case !hasLines:
	case change.Kind == patch.Add && change.Before == "":
		edit.Content = &change.After
	default:
		edit.Old, edit.New = &change.Before, &change.After
	}
	return edit
}

// changesTool gives the call that made some changes, from the record of its end.
func changesTool(changes agentlog.Value) (tool agentlog.Tool, isCall bool) {
	if !changes.IsObject() {
		return tool, false
	}
	var edits []agentlog.Edit
	for change := range changes.All() {
		file := agentlog.Edit{Path: gjson.Parse(`"` + change.Key() + `"`).Str, MoveTo: change.Get("move_path").Str()}
		hunks := patch.Parse("--- a/f\n+++ b/f\n" + change.Get("unified_diff").Str())
		switch {
		case change.Get("type").Is("add"):
			file.Content = new(change.Get("content").Str())
			edits = append(edits, file)
		case len(hunks) == 0 || !change.Get("unified_diff").Exists() || len(file.Path) > agentlog.MaxPath:
			file.Change = change.Get("type").Str()
			edits = append(edits, file)
		default:
			for _, hunk := range hunks {
				hunk.Path, hunk.MoveTo, file.MoveTo = file.Path, file.MoveTo, ""
				edits = append(edits, editOf(hunk))
			}
		}
	}
	if len(edits) == 0 {
		return tool, false
	}
	return agentlog.Edits(edits), true
}
