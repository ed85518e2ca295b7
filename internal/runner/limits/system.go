package limits

import (
	"math"
	"os"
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
	return l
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
	for _, path := range paths {
		status, _ := os.ReadFile(path)
		if _, rest, found := strings.Cut(string(status), "\nThreads:\t"); found && strings.Contains(string(status), user) {
			count, _, _ := strings.Cut(rest, "\n")
			threads, _ := strconv.Atoi(count)
			tasks += threads
		}
	}
	return tasks
}
