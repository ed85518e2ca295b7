// Package process says whether a process lives, and which one it is under. It signals none.
package process

import "time"

// Info is what the system says of a process.
type Info struct {
	Parent int
	// Name is the start of the name of its program.
	Name string
	// Start tells the process from a later one with the same id. On Linux it is field 22 of /proc/PID/stat.
	Start string
	// Born is when it started. It is zero on Linux, which counts from the boot on a clock of its own.
	Born time.Time
}

// Alive reports whether a process lives, and is the one with this [Info.Start].
func Alive(pid int, start string) bool {
	info, found := Find(pid)
	return found && info.Start == start
}

// IsUnder reports whether a process is ancestor itself, or descends from it. One whose parent ended has lost its line.
func IsUnder(pid, ancestor int) bool {
	return inLine(pid, func(id int, _ Info) bool { return id == ancestor })
}

// IsUnderProgram is [IsUnder] for any process of the program with this name, of up to 15 bytes.
func IsUnderProgram(pid int, name string) bool {
	return inLine(pid, func(_ int, info Info) bool { return info.Name == name })
}

func inLine(pid int, wanted func(int, Info) bool) bool {
	// Ids can be used again while we climb, so the climb has a bound.
	const deepest = 1000
	for range deepest {
		info, found := Find(pid)
		if !found {
			return false
		}
		if wanted(pid, info) {
			return true
		}
		pid = info.Parent
	}
	return false
}
