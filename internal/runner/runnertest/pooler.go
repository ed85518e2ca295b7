package runnertest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"blaiseboard/internal/testkit"
)

// Pooler puts PgBouncer, in session mode, in front of the server, and returns its URL.
func (c *Cluster) Pooler(t testing.TB) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	testkit.Need(t, "PgBouncer", err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	testkit.Must(t, listener.Close())
	const settings = "[databases]\npostgres = host=127.0.0.1 port=%s user=blaise\n" +
		"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\npool_mode = session\n"
	path := filepath.Join(c.dir, "pgbouncer.ini")
	testkit.Must(t, os.WriteFile(path, fmt.Appendf(nil, settings, c.port, port), 0o644))
	cmd := exec.CommandContext(t.Context(), program, path)
	cmd.Env, cmd.SysProcAttr = []string{}, &syscall.SysProcAttr{Credential: c.owner}
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	url := "postgres://blaise@127.0.0.1:" + port + "/postgres?sslmode=disable"
	testkit.Eventually(t, "PgBouncer takes connections", func() bool {
		conn, err := pgx.Connect(t.Context(), url)
		return err == nil && conn.Close(context.Background()) == nil
	})
	return url
}
