package disk

import "time"

// Birth is what the system records of a file, and no program can backdate.
type Birth struct {
	Inode uint64
	Owner int
	// Born is Changed on a file system that keeps no time of birth.
	Born time.Time
	// Changed is the last change of its content or its attributes. For a directory, that includes a new entry.
	Changed time.Time
}

// Now returns a time that no file made from now on was born before. Files are stamped by a clock that lags by up to a tick.
func Now() time.Time { return time.Now().Add(-20 * time.Millisecond) }
