package surface

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"blaiseboard/internal/testkit"
)

const releasedSource = `package api

import inner "m/internal/old"

type Rule = inner.Rule
type Desk interface{ Add(rule Rule) error }
type Row struct {
	ID   string ` + "`json:\"id\"`" + `
	Cost int
}
const Running = "running"
func (r Row) Key() string { return "" }
func Run(desk Desk, rows ...Row) {}
`

// anyPackage answers every import with a package that holds a Rule.
type anyPackage struct{ t *testing.T }

func (a anyPackage) Import(path string) (*types.Package, error) {
	return compile(a.t, path, "package inner\ntype Rule struct{ Name string }"), nil
}

func compile(t *testing.T, path, source string) *types.Package {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "api.go", source, 0)
	testkit.Must(t, err)
	pkg, err := (&types.Config{Importer: anyPackage{t}}).Check(path, positions, []*ast.File{file}, nil)
	testkit.Must(t, err)
	return pkg
}

func TestTheGuardFailsOnEachBreakAndOnNoAddition(t *testing.T) {
	listing := func(source string) []string {
		pkg := compile(t, "m/api", source)
		return append(GoAPI(pkg), JSONFields("row", pkg.Scope().Lookup("Row").Type())...)
	}
	for _, change := range []struct{ old, new, lost string }{
		{"func Run(", "func Start(", "api.Run func"},
		{"rows ...Row", "rows []Row", "api.Run func"},
		{"error }", "error; Close() }", "api.Desk type interface"},
		{"Cost int", "Cost int64", "api.Row.Cost field int"},
		{"Cost int", "Cost int; tags []string", "api.Row is comparable"},
		{"(r Row)", "(r *Row)", "api.Row.Key needs no pointer"},
		{`"running"`, `"busy"`, "api.Running const"},
		{`json:"id"`, `json:"key"`, "row.id string"},
		{"Cost int", "Cost string", "row.Cost number"},

		{"Cost int", "Cost int; Title string", ""},
		{"const Running", "func (Row) New() {}; type More int; const Running", ""},
		{"desk Desk", "d Desk", ""},
		{"internal/old", "api/internal/moved", ""},
		{"rule Rule", "rule inner.Rule", ""},
	} {
		testkit.Contains(t, releasedSource, change.old)
		changed := strings.Replace(releasedSource, change.old, change.new, 1)
		lost := strings.Join(Missing(listing(releasedSource), listing(changed)), "\n")
		if !strings.Contains(lost, change.lost) || change.lost == "" && lost != "" {
			t.Errorf("%q in place of %q lost %q, want %q", change.new, change.old, lost, change.lost)
		}
	}
}

func TestALostCommandFlagOrConfigKeyShows(t *testing.T) {
	listing := func(command, flag, keys string) []string {
		root := &cobra.Command{Use: "tool"}
		root.PersistentFlags().Bool(flag, false, "")
		root.AddCommand(&cobra.Command{Use: command})
		refuse := func([]byte) error { return errors.New("line 1: unknown key: use " + keys) }
		return append(Commands(root), ConfigWords(t, refuse, map[string]string{"top.": Unknown + ": 1"})...)
	}
	released := listing("ls", "json", "theme, mouse")
	testkit.Equal(t, Missing(released, listing("list", "json", "theme, mouse")), []string{"tool ls", "tool ls --json"})
	testkit.Equal(t, Missing(released, listing("ls", "raw", "theme, mouse")), []string{"tool --json", "tool ls --json"})
	testkit.Equal(t, Missing(released, listing("ls", "json", "theme, bell")), []string{"top.mouse"})
}

type failureRecorder struct {
	testing.TB
	failure string
}

func (r *failureRecorder) Errorf(format string, args ...any) {
	r.failure = fmt.Sprintf(format, args...)
}

func TestFreezingAddsLinesAndNeverDropsOne(t *testing.T) {
	t.Setenv("FREEZE_SURFACE", "1")
	path := testkit.Write(t, "listing.txt", "b\n")
	check(t, path, []string{"b", "a"})
	testkit.Equal(t, testkit.Read(t, path), "a\nb\n")

	recorder := &failureRecorder{TB: t}
	check(recorder, path, []string{"a", "c"})
	testkit.Contains(t, recorder.failure, "gone or changed:\nb")
	testkit.Equal(t, testkit.Read(t, path), "a\nb\n")
}
