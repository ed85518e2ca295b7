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

const releasedSource = "package api; type Row struct { ID string `json:\"id\"`; Cost int }"

func TestTheGuardFailsOnALostJSONFieldAndOnNoAddition(t *testing.T) {
	listing := func(source string) []string {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, "api.go", source, 0)
		testkit.Must(t, err)
		pkg, err := new(types.Config).Check("api", positions, []*ast.File{file}, nil)
		testkit.Must(t, err)
		return JSONFields("row", pkg.Scope().Lookup("Row").Type())
	}
	for _, change := range []struct{ old, new, lost string }{
		{`json:"id"`, `json:"key"`, "row.id string"},
		{"Cost int", "Cost string", "row.Cost number"},
		{"Cost int", "Cost int; Title string", ""},
		{"ID string", "Key string", ""},
	} {
		testkit.Contains(t, releasedSource, change.old)
		changed := strings.Replace(releasedSource, change.old, change.new, 1)
		testkit.Equal(t, strings.Join(Missing(listing(releasedSource), listing(changed)), "\n"), change.lost)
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
