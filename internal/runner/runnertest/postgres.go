package runnertest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/testkit"

	"github.com/jackc/pgx/v5"
)

// Cluster is a PostgreSQL server that tests have to themselves.
type Cluster struct {
	URL            string
	bin, dir, port string
	owner          *syscall.Credential
	fsync          bool
}

// waitsForTheDisk is true only of a benchmark, which measures that wait. In a test a busy disk would hold up the
// renewal of a short lease. A crash of the server alone loses nothing by it, since the kernel has what was written.
func waitsForTheDisk(t testing.TB) bool {
	_, benchmark := t.(*testing.B)
	return benchmark
}

func findPostgres() (string, error) {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	initdb, err := exec.LookPath("initdb")
	return filepath.Dir(initdb), err
}

// Database returns the URL of an empty database, on a server that the package's tests share.
func Database(t testing.TB) string {
	t.Helper()
	_, err := findPostgres()
	testkit.Need(t, "PostgreSQL", err)
	fsync := waitsForTheDisk(t)
	url := testkit.Once(t, fmt.Sprint("postgres with fsync ", fsync), func() (string, error) {
		cluster, err := startCluster(fsync)
		return cluster.URL, err
	})
	conn, err := pgx.Connect(t.Context(), url)
	testkit.Must(t, err)
	defer conn.Close(context.Background())
	schema := strings.ToLower(ids.New("test"))
	_, err = conn.Exec(t.Context(), "CREATE SCHEMA "+schema)
	testkit.Must(t, err)
	return url + "&search_path=" + schema
}

// NewCluster starts a server for a test that stops it.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	_, err := findPostgres()
	testkit.Need(t, "PostgreSQL", err)
	cluster, err := startCluster(waitsForTheDisk(t))
	testkit.Must(t, err)
	return cluster
}

func startCluster(fsync bool) (*Cluster, error) {
	c := &Cluster{fsync: fsync}
	c.bin, _ = findPostgres()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return c, err
	}
	_, c.port, _ = net.SplitHostPort(listener.Addr().String())
	c.URL = "postgres://blaise@127.0.0.1:" + c.port + "/postgres?sslmode=disable"
	if c.dir, err = testkit.SharedDir(); err == nil && os.Getuid() == 0 {
		err = c.dropRoot()
	}
	if err == nil {
		err = c.run("initdb", "--no-sync", "--auth=trust", "--username=blaise", "--locale=C", "--encoding=UTF8", "data")
	}
	if err := errors.Join(err, listener.Close()); err != nil {
		return c, err
	}
	testkit.AtExit(func() { _ = c.Crash() })
	return c, c.Start()
}

// dropRoot finds another owner, since PostgreSQL will not run as root.
func (c *Cluster) dropRoot() error {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(c.dir, uid, gid)
}

func (c *Cluster) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(c.bin, program), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.dir, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: c.owner}
	_, err := testkit.Output(cmd)
	return err
}

// Start starts the server, and waits until it takes connections.
func (c *Cluster) Start() error {
	options := fmt.Sprintf("-p %s -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c shared_buffers=16MB -c fsync=%t", c.port, c.fsync)
	return c.run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=log", "-o", options)
}

// Crash stops the server with no checkpoint, so that its next start has to recover.
func (c *Cluster) Crash() error {
	return c.run("pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=immediate")
}
