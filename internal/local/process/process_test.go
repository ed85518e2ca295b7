package process

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"blaiseboard/internal/testkit"
)

func TestAProcessIsKnownByItsStartAndEndsBeforeItIsWaitedFor(t *testing.T) {
	shell := filepath.Join(t.TempDir(), "a) Z 1 (b")
	testkit.Must(t, os.Symlink("/bin/sh", shell))
	child := exec.Command(shell, "-c", "read line")
	_, err := child.StdinPipe()
	testkit.Must(t, err)
	testkit.Must(t, child.Start())
	defer func() { _ = child.Wait() }()
	pid := child.Process.Pid

	info, _ := Find(pid)
	testkit.Equal(t, info.Parent, os.Getpid())
	testkit.Equal(t, []bool{Alive(pid, info.Start), Alive(pid, info.Start+"0"), Alive(0, "")}, []bool{true, false, false})
	testkit.Equal(t, []bool{IsUnder(pid, pid), IsUnder(pid, os.Getpid()), IsUnder(os.Getpid(), pid), IsUnder(pid, 0)}, []bool{true, true, false, false})
	testkit.Equal(t, []bool{IsUnderProgram(pid, "a) Z 1 (b"), IsUnderProgram(os.Getpid(), "a) Z 1 (b")}, []bool{true, false})

	testkit.Must(t, child.Process.Kill())
	testkit.Eventually(t, "the zombie counts as gone", func() bool { return !Alive(pid, info.Start) })
}

func TestPeerNamesTheOtherEnd(t *testing.T) {
	t.Chdir(t.TempDir())
	listener, err := net.Listen("unix", "s")
	testkit.Must(t, err)
	defer listener.Close()
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: "s"})
	testkit.Must(t, err)
	defer conn.Close()
	pid, err := Peer(conn)
	testkit.Must(t, err)
	testkit.Equal(t, pid, os.Getpid())
}
