package codex

import (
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
