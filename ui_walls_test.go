package blaiseboard

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// uiLayers lists the packages under ui/internal from the bottom up. Each may import only the
// layers below its own, so a screen can reach neither another screen nor the root.
var uiLayers = []string{
	`^(text|guard|noquery)$`,
	`^fleet$`,
	`^render(/.*)?$`,
	`^screen$`,
	`^(dialog|lookup)$`,
	`^tab$`,
	`^screen/.+$`,
	`^root$`,
	`^(player|training)$`,
	`^(screentest|termtest)$`,
}

const uiInternal = "blaiseboard/ui/internal/"

func uiLayerOf(path string) int {
	return slices.IndexFunc(uiLayers, func(layer string) bool { return matches(layer, strings.TrimPrefix(path, uiInternal)) })
}

// uiPackages returns a field of each package under ui/internal that the product is built from.
func uiPackages(t *testing.T, field string) map[string][]string {
	packages := map[string][]string{}
	for line := range strings.Lines(list(t, "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./ui/internal/...")) {
		fields := strings.Fields(line)
		if !strings.HasSuffix(fields[0], "test") {
			packages[fields[0]] = fields[1:]
		}
	}
	if len(packages) < len(uiLayers) {
		t.Fatalf("too few packages were listed: %v", packages)
	}
	return packages
}

func uiMayImport(from, imported string) bool {
	switch {
	case strings.HasPrefix(imported, from+"/"):
		return uiLayerOf(imported) == uiLayerOf(from) // A package may keep parts of its own below it.
	case strings.HasPrefix(imported, uiInternal):
		return uiLayerOf(imported) < uiLayerOf(from)
	case strings.HasPrefix(imported, "blaiseboard"):
		return matches(`^blaiseboard/(`+pure+`)$`, imported)
	}
	return !matches(effects, imported)
}

func TestTheWallsInsideUI(t *testing.T) {
	for from, imports := range uiPackages(t, "Imports") {
		if uiLayerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, imported := range imports {
			if !uiMayImport(from, imported) {
				t.Errorf("%s may not import %s", from, imported)
			}
		}
	}
	for _, banned := range []string{uiInternal + "screen/session", uiInternal + "root", "blaiseboard/ui", "blaiseboard/feed", "os"} {
		if uiMayImport(uiInternal+"screen/board", banned) {
			t.Errorf("a screen could import %s", banned)
		}
	}
}

// A screen that read the clock, or started a goroutine, could not be tested on a held one.
func TestNothingInsideUIHasAClockOrAGoroutine(t *testing.T) {
	for path, names := range uiPackages(t, "GoFiles") {
		for _, name := range names {
			positions := token.NewFileSet()
			file, err := parser.ParseFile(positions, filepath.Join(strings.TrimPrefix(path, "blaiseboard/"), name), nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				_, spawns := node.(*ast.GoStmt)
				selector, selects := node.(*ast.SelectorExpr)
				if spawns || selects && impure.MatchString(types.ExprString(selector)) {
					t.Errorf("%s: read the time from the Env, and return slow work as a screen.Work", positions.Position(node.Pos()))
				}
			}
		}
	}
}
