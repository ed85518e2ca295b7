package runnertest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"blaiseboard/internal/testkit"
)

// ordinaryID is the uid and the gid of a user who has no account on this machine.
const ordinaryID = 54321

// AsUser runs the project's commands as a user who is not root, and is in the group of Docker's socket.
// It gives that user the project's files, and returns the uid. Tests that do not run as root are such a user already.
func (p *Project) AsUser() int {
	p.T.Helper()
	if os.Getuid() != 0 {
		return os.Getuid()
	}
	socket, _ := strings.CutPrefix(os.Getenv("DOCKER_HOST"), "unix://")
	if socket == "" {
		socket = "/var/run/docker.sock"
	}
	p.user = &syscall.Credential{Uid: ordinaryID, Gid: ordinaryID}
	if info, err := os.Stat(socket); err == nil {
		p.user.Groups = []uint32{info.Sys().(*syscall.Stat_t).Gid}
	}
	testkit.Must(p.T, os.Chmod(filepath.Dir(testkit.Binary(p.T, AgentPackage)), 0o755))
	testkit.Must(p.T, filepath.WalkDir(filepath.Dir(p.Dir), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, ordinaryID, ordinaryID)
	}))
	return ordinaryID
}

// Foreign lists the files under the project's root, its home included, that do not belong to its user.
func (p *Project) Foreign() (names []string) {
	p.T.Helper()
	uid := uint32(os.Getuid())
	if p.user != nil {
		uid = p.user.Uid
	}
	testkit.Must(p.T, filepath.Walk(filepath.Dir(p.Dir), func(path string, info fs.FileInfo, _ error) error {
		if info != nil && info.Sys().(*syscall.Stat_t).Uid != uid {
			name, _ := filepath.Rel(p.Dir, path)
			names = append(names, name)
		}
		return nil
	}))
	return names
}
