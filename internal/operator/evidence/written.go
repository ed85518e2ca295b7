package evidence

import (
	"path"
	"slices"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/text/shellparse"
	"blaiseboard/model"
)

// Written holds the files that some calls changed. It is for going through a whole log once,
// where [Gather] would read it again for each call.
type Written struct{ byBase map[string][]string }

// Add notes the files that a call of a log changed.
func (w *Written) Add(log model.Log, call *facts.Call) {
	if call.Outcome == facts.NotRun {
		return
	}
	if w.byBase == nil {
		w.byBase = map[string][]string{}
	}
	for _, files := range changesBy(log.Event(call.Position), call) {
		for _, name := range files {
			if base := path.Base(name); !slices.Contains(w.byBase[base], name) {
				w.byBase[base] = append(w.byBase[base], name)
			}
		}
	}
}

// AreRunBy reports whether a command runs one of the files.
func (w *Written) AreRunBy(command string) bool {
	script, err := shellparse.Parse(command)
	return err == nil && slices.ContainsFunc(script.Facts("").Runs, func(run string) bool {
		return slices.ContainsFunc(w.byBase[path.Base(run)], func(name string) bool { return maybeSame(run, name) })
	})
}
