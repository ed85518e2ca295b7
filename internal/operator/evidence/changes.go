package evidence

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"blaiseboard/internal/text/shellparse"
	"blaiseboard/internal/text/toolinput"
	"blaiseboard/model"
)

// maxChanges bounds how many changes are kept. The newest stay.
const maxChanges = 20

// Change is a call that wrote or edited a file, or a command that sent its output there.
type Change struct {
	Path  string
	Shape toolinput.Shape
	At    time.Time
	// Ran is unset where the log has no result for it yet.
	Ran bool
}

// changeFinder is given calls from the newest to the oldest.
type changeFinder struct {
	wanted  []string
	changes []Change
	// older counts the changes beyond maxChanges.
	older int
	// replaced holds the files whose whole text has been found, so that older changes no longer count.
	replaced []string
}

func (f *changeFinder) consider(e model.Event, a answer) {
	refused := a.verdict == model.Deny || e.Permission == model.PermissionDeny
	mentions := func(run string) bool { return bytes.Contains(e.Raw, []byte(path.Base(run))) || !isASCII(run) }
	if refused || !slices.ContainsFunc(f.wanted, mentions) {
		return
	}
	whole := toolinput.ShapeOf(e.Input())
	shapes := append([]toolinput.Shape{whole}, whole.More...)
	for _, shape := range slices.Backward(shapes) {
		shape.More = nil
		files := filesOf(shape, a)
		at := slices.IndexFunc(files, f.counts)
		if at < 0 {
			continue
		}
		if len(f.changes) < maxChanges {
			f.changes = append(f.changes, Change{Path: files[at], Shape: shape, At: e.At, Ran: a.ran})
		} else {
			f.older++
		}
		if shape.Form == toolinput.Write && a.ran {
			f.replaced = append(f.replaced, files[at])
		}
	}
}

// isASCII tells whether a name can be looked for in raw JSON, where other letters may be escaped.
func isASCII(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
}

// counts reports whether a change to a file bears on what the command runs.
func (f *changeFinder) counts(name string) bool {
	return !slices.Contains(f.replaced, name) && slices.ContainsFunc(f.wanted, func(run string) bool { return maybeSame(run, name) })
}

// filesOf lists the files that a call may have changed. An edit that failed changed none, but a command may fail after it wrote.
func filesOf(shape toolinput.Shape, a answer) []string {
	name := cmp.Or(shape.MoveTo, shape.Path)
	// An editor's insert has no form of its own.
	if name == "" && shape.Others.Text("new_str", "new_string", "insert_text") != "" {
		name = shape.Others.Text("file_path", "path")
	}
	switch script, err := shellparse.Parse(shape.Command); {
	case name != "" && !a.failed:
		return []string{path.Clean(name)}
	case err == nil:
		return script.Facts("").Writes
	}
	return nil
}

// maybeSame reports whether one path ends in the other. The log does not give the directory that a relative one starts from.
func maybeSame(a, b string) bool {
	tail := func(name string) string { return "/" + strings.TrimLeft(name, "./~") }
	return strings.HasSuffix(tail(a), tail(b)) || strings.HasSuffix(tail(b), tail(a))
}
