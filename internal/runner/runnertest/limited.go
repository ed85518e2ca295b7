package runnertest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"blaiseboard/internal/testkit"
)

// ListenLimited is Listen as a user who is not root, with hard limits on open files and on processes.
// It hands the project to a number that no account has, and so no other process counts against it.
func (p *Project) ListenLimited(files, processes int, flags ...string) *Instance {
	p.T.Helper()
	_, err := exec.LookPath("prlimit")
	testkit.Need(p.T, "prlimit", err)
	if os.Getuid() != 0 {
		testkit.Need(p.T, "root, to become a user with no other processes", os.ErrPermission)
	}
	uid := fmt.Sprint(200_000 + rand.IntN(800_000))
	p.Run(0, "cp", testkit.Binary(p.T, AgentPackage), filepath.Join(p.Home, "bin"))
	p.Run(0, "chown", "-R", uid+":"+uid, filepath.Dir(p.Dir))
	become := []string{"setpriv", "--reuid", uid, "--regid", uid, "--clear-groups"}
	limit := []string{"prlimit", fmt.Sprint("--nofile=", files), fmt.Sprint("--nproc=", processes)}
	return p.Start(slices.Concat(limit, become, []string{"blaise-agent", "listen", "--addr", "127.0.0.1:0"}, flags)...)
}
