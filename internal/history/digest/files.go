package digest

import (
	"bytes"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"blaiseboard/internal/text/toolinput"
	"blaiseboard/model"
)

// maxDiffBytes bounds the texts that are compared. Larger ones count as all removed and all added.
const maxDiffBytes = 256 << 10

// Files holds each file that an edit or a write changed. A change counts once its call has succeeded.
type Files struct {
	// List is in the order of each file's first change.
	List []File
	// Changes counts them all, and Added and Removed their lines.
	Changes, Added, Removed int

	byPath  map[string]int
	pending map[string][]pendingChange
}

// File is one file's changes, in order.
type File struct {
	Path           string
	Added, Removed int
	Changes        []Change
}

// Change is the call at a position, and which of its [Parts].
type Change struct{ Position, Part int }

type pendingChange struct {
	Change
	path           string
	added, removed int
	// allowed is set once its call has been. Of two verdicts the first counts.
	allowed bool
}

// Parts returns the changes that a call would make to files. One whose log gives no text has only a path.
func Parts(call model.Event) []toolinput.Shape {
	if !bytes.Contains(call.Raw, []byte(`path"`)) {
		return nil // Most calls end here, unparsed.
	}
	first := toolinput.ShapeOf(call.Input())
	namedForIt := strings.EqualFold(call.Tool, "edit") || strings.EqualFold(call.Tool, "write")
	var parts []toolinput.Shape
	for _, part := range append([]toolinput.Shape{first}, first.More...) {
		part.More = nil
		if part.Form == toolinput.Other && namedForIt {
			part.Path = part.Others.Text("file_path", "path")
		}
		if part.Path != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// Add takes in the event at a position.
func (f *Files) Add(e model.Event, position int) {
	switch {
	case e.Type.IsCall() && e.Permission != model.PermissionDeny:
		f.expect(e, position)
	case f.pending[e.Call] == nil:
	case e.Type.IsResult() && !e.IsError:
		for _, change := range f.pending[e.Call] {
			f.apply(change)
		}
		delete(f.pending, e.Call)
	case e.Verdict == model.Allow:
		f.pending[e.Call][0].allowed = true
	case e.Type.IsResult() || !f.pending[e.Call][0].allowed:
		delete(f.pending, e.Call)
	}
}

func (f *Files) expect(call model.Event, position int) {
	if call.ID == "" {
		return
	}
	for i, part := range Parts(call) {
		if f.pending == nil {
			f.pending, f.byPath = map[string][]pendingChange{}, map[string]int{}
		}
		change := pendingChange{Change: Change{Position: position, Part: i}, path: strings.Clone(part.Path)}
		change.added, change.removed = LinesChanged(part)
		f.pending[call.ID] = append(f.pending[call.ID], change)
	}
}

func (f *Files) apply(change pendingChange) {
	if _, known := f.byPath[change.path]; !known {
		f.byPath[change.path] = len(f.List)
		f.List = append(f.List, File{Path: change.path})
	}
	file := &f.List[f.byPath[change.path]]
	file.Changes = append(file.Changes, change.Change)
	file.Added += change.added
	file.Removed += change.removed
	f.Changes++
	f.Added += change.added
	f.Removed += change.removed
}

// LinesChanged counts the lines that a change adds and removes. What a write replaced is not known.
func LinesChanged(part toolinput.Shape) (added, removed int) {
	if part.Before == "" || len(part.Before)+len(part.After) > maxDiffBytes {
		return CountLines(part.After), CountLines(part.Before)
	}
	for _, edit := range udiff.Lines(part.Before, part.After) {
		added += CountLines(edit.New)
		removed += CountLines(part.Before[edit.Start:edit.End])
	}
	return added, removed
}

// CountLines counts a last line that has no line break too.
func CountLines(s string) int {
	if s == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(s, "\n"), "\n") + 1
}
