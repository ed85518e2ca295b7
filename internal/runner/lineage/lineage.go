// Package lineage tells the processes that a runner started, and all that they start, from the user's own.
//
// On Linux each command gets a tag that it cannot shed: a lower hard limit on file locks. The kernel has not
// enforced that limit since 2.4, every child inherits it, and only root can raise it again. So the tag
// outlasts a new session, a cleared environment, a new parent and the runner itself. Elsewhere there is none.
package lineage

// Origin is who is at the other end of a connection.
type Origin int

// The origins.
const (
	// Other is a process with no tag, or another machine.
	Other Origin = iota
	// Tagged is a process that a runner started, or one of its descendants.
	Tagged
	// Hidden is a process on this machine that cannot be found, and may be a tagged one.
	Hidden
)
