package runnertest

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
)

// shared holds what the tests of one package make once, and Main removes.
var shared struct {
	sync.Mutex
	made     map[string]func() (string, error)
	cleanups []func()
}

// Main runs a package's tests, and then removes the programs, images and databases that they shared.
func Main(m *testing.M) {
	code := m.Run()
	for _, cleanup := range slices.Backward(shared.cleanups) {
		cleanup()
	}
	os.Exit(code)
}

func atExit(cleanup func()) {
	shared.Lock()
	defer shared.Unlock()
	shared.cleanups = append(shared.cleanups, cleanup)
}

func once(t testing.TB, key string, create func() (string, error)) string {
	t.Helper()
	shared.Lock()
	if shared.made == nil {
		shared.made = map[string]func() (string, error){}
	}
	if shared.made[key] == nil {
		shared.made[key] = sync.OnceValues(create)
	}
	get := shared.made[key]
	shared.Unlock()
	value, err := get()
	Check(t, err)
	return value
}

func sharedDir() (string, error) {
	dir, err := os.MkdirTemp("", "blaise-test-")
	atExit(func() { _ = os.RemoveAll(dir) })
	return dir, err
}

// Need skips a test that lacks something, except under CI, where everything must run.
func Need(t testing.TB, what string, missing error) {
	t.Helper()
	if missing == nil {
		return
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s: %v", what, missing)
	}
	t.Skipf("this test needs %s: %v", what, missing)
}

// Root returns the directory of the product's module.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Binary builds a program, statically, and returns its path. All of them share a directory.
func Binary(t testing.TB, pkg string) string {
	t.Helper()
	program := filepath.Join(once(t, "bin", sharedDir), path.Base(pkg))
	return once(t, pkg, func() (string, error) {
		build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, pkg)
		build.Dir, build.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
		_, err := output(build)
		return program, err
	})
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%v: %w\n%s", cmd.Args, err, out)
	}
	return string(out), err
}
