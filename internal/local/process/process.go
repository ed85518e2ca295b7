// Package process says whether a process lives, and which one it is under. It signals none.
package process

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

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

// Began returns when a process started, up to a second too early, or zero.
func Began(pid int) time.Time {
	const tick = 10 * time.Millisecond
	info, found := Find(pid)
	ticks, err := strconv.ParseInt(info.Start, 10, 64)
	if !found || !info.Born.IsZero() || err != nil || linuxBoot().IsZero() {
		return info.Born
	}
	return linuxBoot().Add(time.Duration(ticks) * tick)
}

var linuxBoot = sync.OnceValue(func() time.Time {
	stat, _ := os.ReadFile("/proc/stat")
	_, rest, _ := strings.Cut(string(stat), "\nbtime ")
	digits, _, _ := strings.Cut(rest, "\n")
	seconds, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
})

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
