package limits

import (
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Current returns this process's limits.
func Current() Limits {
	l := Limits{Files: softLimit(unix.RLIMIT_NOFILE)}
	if os.Getuid() != 0 { // The limit does not bind root.
		l.Tasks, l.TasksInUse = softLimit(unix.RLIMIT_NPROC), tasksOfUser()
	}
	return l.withinGroups(os.DirFS("/"))
}

// withinGroups takes the limit of a control group that leaves less room, as from systemd's TasksMax or Docker's --pids-limit.
func (l Limits) withinGroups(root fs.FS) Limits {
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	_, group, found := strings.Cut("\n"+string(groups), "\n0::")
	if !found {
		return l
	}
	group, _, _ = strings.Cut(group, "\n")
	const mount = "sys/fs/cgroup"
	for dir := path.Join(mount, group); strings.HasPrefix(dir, mount); dir = path.Dir(dir) {
		most, used := numberIn(root, dir+"/pids.max"), numberIn(root, dir+"/pids.current")
		if most > 0 && (l.Tasks == 0 || most-used < l.Tasks-l.TasksInUse) {
			l.Tasks, l.TasksInUse, l.OfGroup = most, used, true
		}
	}
	return l
}

// numberIn is zero for a file that is missing, or that says "max".
func numberIn(root fs.FS, name string) int {
	text, _ := fs.ReadFile(root, name)
	number, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return number
}

func softLimit(resource int) int {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur > math.MaxInt32 {
		return 0
	}
	return int(limit.Cur)
}

// tasksOfUser needs /proc, and counts none without it.
func tasksOfUser() (tasks int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	user := "\nUid:\t" + strconv.Itoa(os.Getuid()) + "\t"
	for _, name := range paths {
		status, _ := os.ReadFile(name)
		if _, rest, found := strings.Cut(string(status), "\nThreads:\t"); found && strings.Contains(string(status), user) {
			count, _, _ := strings.Cut(rest, "\n")
			threads, _ := strconv.Atoi(count)
			tasks += threads
		}
	}
	return tasks
}
