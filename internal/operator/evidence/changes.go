package evidence

import (
	"bytes"
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"blaiseboard/internal/facts"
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

func (f *changeFinder) consider(log model.Log, call *facts.Call) {
	if call.Outcome == facts.NotRun || len(f.wanted) == 0 {
		return
	}
	e := log.Event(call.Position)
	mentions := func(run string) bool { return bytes.Contains(e.Raw, []byte(path.Base(run))) || !isASCII(run) }
	if !slices.ContainsFunc(f.wanted, mentions) {
		return
	}
	for shape, files := range changesBy(e, call) {
		f.note(call, shape, files...)
	}
}

// changesBy gives each change that a call made, the last first, with the files that it is to.
func changesBy(e model.Event, call *facts.Call) iter.Seq2[toolinput.Shape, []string] {
	return func(yield func(toolinput.Shape, []string) bool) {
		whole := toolinput.ShapeOf(e.Input())
		// An edit that failed changed nothing, but a command may fail after it wrote.
		if call.Outcome != facts.Failed {
			for _, change := range slices.Backward(whole.Changes(e.Tool)) {
				if !yield(change, []string{path.Clean(cmp.Or(change.MoveTo, change.Path))}) {
					return
				}
			}
		}
		if script, err := shellparse.Parse(whole.Command); err == nil {
			yield(whole, script.Facts("").Writes)
		}
	}
}

// note keeps a change, if one of its files counts.
func (f *changeFinder) note(call *facts.Call, shape toolinput.Shape, files ...string) {
	at := slices.IndexFunc(files, f.counts)
	if at < 0 {
		return
	}
	if len(f.changes) < maxChanges {
		f.changes = append(f.changes, Change{Path: files[at], Shape: shape, At: call.At, Ran: call.Result != 0})
	} else {
		f.older++
	}
	if shape.Form == toolinput.Write && call.Outcome == facts.Succeeded {
		f.replaced = append(f.replaced, files[at])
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

// maybeSame reports whether one path ends in the other. The log does not give the directory that a relative one starts from.
func maybeSame(a, b string) bool {
	tail := func(name string) string { return "/" + strings.TrimLeft(name, "./~") }
	return strings.HasSuffix(tail(a), tail(b)) || strings.HasSuffix(tail(b), tail(a))
}
