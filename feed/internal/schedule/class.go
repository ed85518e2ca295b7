// Package schedule decides which request goes to a source next, and when. It is
// pure: it is told the time, and it sends nothing itself.
//
// A [Queue] shares out the request budget, and a [Lister] paces the list of sessions.
package schedule

// Class says how urgent a request is. The lower goes first.
type Class uint8

// The classes, most urgent first.
const (
	// None stands for no request at all.
	None Class = iota
	// Operator is for a request that a person or a command is waiting on.
	Operator
	// Focused is for a session on screen.
	Focused
	// List is for the pages that notice changes. The list paces itself, so it cannot crowd out the rest.
	List
	// Changed is for a session that is known to have moved on.
	Changed
	// CatchUp is for the read that follows the opening of a stream.
	CatchUp
	// OpenBusy is for the stream of a session that runs.
	OpenBusy
	// FirstList is for the first walk through the list. It lets the running sessions go first.
	FirstList
	// FirstReadMayWait is for the first read of a session whose tools can ask.
	FirstReadMayWait
	// Verify is for a second read, made once a history that lags has had time to catch up.
	Verify
	// OpenQuiet is for the stream of a session that does not run.
	OpenQuiet
	// FirstRead is for the first read of a session that cannot be waiting.
	FirstRead
	// Archived is for sessions that can no longer change.
	Archived
	// RecheckBusy and Recheck are for reads with no cause, in case a change gave no sign. They are paced.
	RecheckBusy
	Recheck

	classCount
)

var classNames = [classCount]string{
	"none", "operator", "focused", "list", "changed", "catch-up", "open-busy", "first-list",
	"first-read-may-wait", "verify", "open-quiet", "first-read", "archived", "recheck-busy", "recheck",
}

func (c Class) String() string { return classNames[c] }

// MoreUrgent returns the class that goes first. [None] loses to any other.
func MoreUrgent(a, b Class) Class {
	if a == None || b != None && b < a {
		return b
	}
	return a
}

func (c Class) paced() bool { return c == RecheckBusy || c == Recheck }
