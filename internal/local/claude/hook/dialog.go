package hook

import (
	"time"

	"blaiseboard/internal/local/claude/registry"
)

const (
	// settling is how long after the hook's start a change of status may still be about the dialog before.
	settling = 250 * time.Millisecond
	// lateness bounds how far the status may lag behind the hook.
	lateness = time.Second
	// patience is how long the hook waits for the main agent's dialog, which it cannot be hiding.
	patience = 5 * time.Second
)

// dialog follows a call's dialog by the session's status, since a Yes in the terminal tells the hook nothing.
type dialog struct {
	started            time.Time
	hidden, ofSubAgent bool
	// waiting is the last entry that said so.
	waiting registry.Entry
}

// mayBeOpen takes in the newest status. It errs towards open only while another dialog keeps the session waiting.
func (d *dialog) mayBeOpen(entry registry.Entry, now time.Time) bool {
	age, changedAt := now.Sub(d.started), entry.Since.Sub(d.started)
	seen := d.waiting.Status == registry.Waiting
	switch {
	case entry.Status == registry.Waiting:
		// The same wait with a new time is a new dialog: the session worked between two glances.
		replaced := seen && entry.WaitingFor == d.waiting.WaitingFor && entry.Since.After(d.waiting.Since) && changedAt > lateness
		d.waiting = entry
		return !replaced
	case seen:
		return changedAt <= settling && age <= lateness
	case changedAt > settling:
		return false // It opened and closed between two glances.
	case d.ofSubAgent:
		return age <= lateness // It may have been sent to the background since it began.
	}
	return age <= patience
}
