// Package limits fits a runner into what the system lets it have of files and processes.
package limits

import (
	"fmt"
	"runtime"
	"sync"
)

const (
	// baseFiles covers the store, the plugs' questions, and the pipes of processes that are just starting.
	baseFiles = 128
	// filesPerRun is for the two environments that each run allows, each with an agent or a hook.
	filesPerRun = 12
	// requestRoom is how many connections are never given to streams.
	requestRoom       = 64
	fewestConnections = 16
	mostConnections   = 1 << 15

	// baseThreads is what the runner needs besides one for each process that it waits for.
	baseThreads = 32
	// tasksPerRun allows for two agents of 32 processes and threads, which count alike.
	tasksPerRun = 64
	// ampleTasks is the room from which the runner need not take its threads in advance.
	ampleTasks = 8192
	// scarceProcessors bounds the threads that run Go code where they are scarce.
	scarceProcessors = 4
)

// Limits are the system's. Zero is no limit.
type Limits struct {
	Files int
	// Tasks bounds the user's processes and threads together, of which others have TasksInUse.
	Tasks, TasksInUse int
	// OfGroup is set where Tasks is the limit of a service or a container, and not the user's.
	OfGroup bool
}

// Plan is what a runner can hold within the limits.
type Plan struct {
	MaxRuns int
	// Cause names the limit that lowered MaxRuns, if one did.
	Cause string
	// Connections includes Streams.
	Connections, Streams int
	// Threads is how many to take in advance.
	Threads int
}

// Fit gives work what it needs, up to three fifths of the files, and readers the rest.
func (l Limits) Fit(maxRuns int) Plan {
	p := Plan{MaxRuns: maxRuns, Connections: mostConnections}
	if l.Files > 0 {
		p.lower((l.Files*3/5-baseFiles)/filesPerRun, fmt.Sprint("ulimit -n ", l.Files))
	}
	if l.Tasks > 0 {
		room := l.Tasks - l.TasksInUse
		name := "ulimit -u "
		if l.OfGroup {
			name = "the control group's pids.max of "
		}
		p.lower((room-baseThreads)/tasksPerRun, fmt.Sprint(name, l.Tasks))
		if room < ampleTasks {
			p.Threads = min(baseThreads+2*p.MaxRuns, room/2)
		}
	}
	if l.Files > 0 {
		p.Connections = min(max(l.Files-baseFiles-p.MaxRuns*filesPerRun, fewestConnections), mostConnections)
	}
	p.Streams = p.Connections - min(requestRoom, p.Connections/2)
	return p
}

func (p *Plan) lower(fits int, cause string) {
	if fits = max(fits, 1); fits < p.MaxRuns {
		p.MaxRuns, p.Cause = fits, cause
	}
}

// ReserveThreads makes the runner's threads while there is room for them. A Go program
// dies when it cannot make one, and keeps those that it has made.
func (p Plan) ReserveThreads() {
	if p.Threads <= 0 {
		return
	}
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), scarceProcessors))
	var locked, done sync.WaitGroup
	locked.Add(p.Threads)
	for range p.Threads {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		})
	}
	done.Wait()
}
