package projectdir

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
)

// stateWith returns a root with one state directory, which has this marker.
func stateWith(t *testing.T, p Project, marker string) (root, dir string) {
	root = t.TempDir()
	dir, _ = p.StateDir(root)
	testkit.Must(t, os.Mkdir(dir, 0o700))
	testkit.Must(t, os.WriteFile(filepath.Join(dir, markerName), []byte(marker), 0o600))
	return root, dir
}

func TestAStateDirectoryGoesWithItsDirectoryAndNotItsPath(t *testing.T) {
	owner := Project{"/home/dev/src/store", identity{4242, 1790000000123456789}}
	root, dir := stateWith(t, owner, testkit.Read(t, "testdata/project-v1.json"))

	stranger, strays := Project{owner.Path, identity{4242, 1}}.StateDir(root)
	testkit.Equal(t, []any{stranger == dir, strays}, []any{false, []Stray{{dir, owner.Path}}})
	byPath, _ := Project{Path: owner.Path}.StateDir(root)
	testkit.Equal(t, byPath, dir)
	_, strays = Project{"/mnt/other-disk/store", identity{7, 7}}.StateDir(root)
	testkit.Equal(t, strays, []Stray{{dir, owner.Path}})

	renamed := Project{"/home/dev/src/market", owner.identity}
	found, strays := renamed.StateDir(root)
	testkit.Equal(t, []any{found, len(strays)}, []any{dir, 0})
	_, err := renamed.Claim(dir)
	testkit.Must(t, err)
	m, err := readMarker(dir)
	testkit.Must(t, err)
	testkit.Equal(t, append(m.Former, m.Path), []string{"/home/dev/src/shop", owner.Path, renamed.Path})
}

func TestAnotherProjectsMarkerAndALaterOneAreLeftAlone(t *testing.T) {
	p := Project{"/src/shop", identity{1, 1}}
	for marker, refusal := range map[string]string{fmt.Sprintf(`{"version":1,"path":%q}`, t.TempDir()): "<nil>", `{"version":2}`: "upgrade", `{`: "damaged"} {
		_, dir := stateWith(t, p, marker)
		_, err := p.Claim(dir)
		testkit.Contains(t, fmt.Sprint(err), refusal)
		testkit.Equal(t, testkit.Read(t, filepath.Join(dir, markerName)), marker)
	}
}

func TestAStoreThatWasTakenOverIsTheDefaultFromThen(t *testing.T) {
	clone := Project{"/home/dev/src/store", identity{1, 1}}
	root, earlier := stateWith(t, clone, testkit.Read(t, "testdata/project-v1.json"))
	fresh, _ := clone.StateDir(root)
	for age, dir := range []string{earlier, fresh} {
		_, err := clone.Claim(dir)
		testkit.Must(t, err)
		testkit.Must(t, os.Chtimes(filepath.Join(dir, markerName), time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)))
	}
	found, _ := clone.StateDir(root)
	testkit.Equal(t, found, earlier)
}
