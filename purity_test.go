package blaiseboard

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// An import cannot tell time.Time from time.Now, or a seeded source from the global one.
var impure = regexp.MustCompile(`^(time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)|rand\.(N|Int\w*|Uint\w*|Float\w*|Perm|Shuffle)|fmt\.Print\w*)$`)

func TestPurePackagesHaveNoClockChanceOrGoroutine(t *testing.T) {
	checked := 0
	for line := range strings.Lines(list(t, "-f", `{{.ImportPath}} {{join .GoFiles " "}}`, "./...")) {
		fields := strings.Fields(line)
		dir := strings.TrimPrefix(fields[0], "blaiseboard/")
		if !regexp.MustCompile(`^(` + pure + `)$`).MatchString(dir) {
			continue
		}
		for _, name := range fields[1:] {
			positions := token.NewFileSet()
			file, err := parser.ParseFile(positions, filepath.Join(dir, name), nil, 0)
			checked++
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				selector, selects := node.(*ast.SelectorExpr)
				if _, spawns := node.(*ast.GoStmt); spawns || selects && impure.MatchString(types.ExprString(selector)) {
					t.Errorf("%s is not pure", positions.Position(node.Pos()))
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no file was checked")
	}
}
