package blaiseboard

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
)

func TestEachStatementDoesOneThing(t *testing.T) {
	testkit.Must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".go" {
			for _, complaint := range styleComplaints(t, path, testkit.Read(t, path)) {
				t.Error(complaint)
			}
		}
		return err
	}))
}

func TestTheStyleCheckTellsWorkFromGettingAValue(t *testing.T) {
	for statement, complaints := range map[string]int{
		`if err := save(); err != nil {}`:                0,
		`if s.name, err = read(); err != nil {}`:         0,
		`if n := count(); quiet {} else if n > 0 {}`:     0,
		`switch n := count(); { case n > 0: }`:           0,
		`words := map[string]int{"a": 1}; _ = words[in]`: 0,
		`if say(done); err != nil {}`:                    1,
		`if n++; n > 3 {}`:                               1,
		`if total += n; total > 3 {}`:                    1,
		`if rows[key] = row; row.old {}`:                 1,
		`if a, b = first(), second(); a {}`:              1,
		`if all = append(all, one); len(all) > 3 {}`:     1,
		`switch torn = nil; { case atEnd: }`:             1,
		`_ = map[string]int{"a": 1}[in]`:                 1,
	} {
		if got := styleComplaints(t, "f.go", "package p; func f() { "+statement+" }"); len(got) != complaints {
			t.Errorf("%s: got %q, want %d", statement, got, complaints)
		}
	}
}

func styleComplaints(t *testing.T, path, source string) []string {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
	testkit.Must(t, err)
	var complaints []string
	for node := range ast.Preorder(file) {
		if complaint := styleComplaint(node); complaint != "" {
			complaints = append(complaints, fmt.Sprintf("%s: %s", positions.Position(node.Pos()), complaint))
		}
	}
	return complaints
}

func styleComplaint(node ast.Node) string {
	const hidden = "this hides other work before its condition: give that a line of its own"
	switch node := node.(type) {
	case *ast.IfStmt:
		if !onlyGets(node.Init, conditionsOfIf(node)) {
			return hidden
		}
	case *ast.SwitchStmt:
		if !onlyGets(node.Init, conditionsOfSwitch(node)) {
			return hidden
		}
	case *ast.IndexExpr:
		literal, isLiteral := ast.Unparen(node.X).(*ast.CompositeLit)
		if !isLiteral {
			break
		}
		if _, isMap := literal.Type.(*ast.MapType); isMap {
			return "this map literal stands in for a switch: write the switch"
		}
	}
	return ""
}

func conditionsOfIf(statement *ast.IfStmt) []ast.Expr {
	var conditions []ast.Expr
	for more := true; more; statement, more = statement.Else.(*ast.IfStmt) {
		conditions = append(conditions, statement.Cond)
	}
	return conditions
}

func conditionsOfSwitch(statement *ast.SwitchStmt) []ast.Expr {
	if statement.Tag != nil {
		return []ast.Expr{statement.Tag}
	}
	var conditions []ast.Expr
	for _, clause := range statement.Body.List {
		conditions = append(conditions, clause.(*ast.CaseClause).List...)
	}
	return conditions
}

// onlyGets reports whether an init statement does nothing but get what the conditions test.
func onlyGets(init ast.Stmt, conditions []ast.Expr) bool {
	if init == nil {
		return true
	}
	assignment, assigns := init.(*ast.AssignStmt)
	if !assigns || assignment.Tok != token.DEFINE && assignment.Tok != token.ASSIGN {
		return false
	}
	tested := func(target ast.Expr) bool { return mentions(conditions, target) }
	if len(assignment.Lhs) > len(assignment.Rhs) {
		return slices.ContainsFunc(assignment.Lhs, tested)
	}
	for i, target := range assignment.Lhs {
		appends := strings.HasPrefix(types.ExprString(assignment.Rhs[i]), "append(")
		if appends || !tested(target) {
			return false
		}
	}
	return true
}

func mentions(conditions []ast.Expr, target ast.Expr) bool {
	for _, condition := range conditions {
		for node := range ast.Preorder(condition) {
			if part, ok := node.(ast.Expr); ok && types.ExprString(part) == types.ExprString(target) {
				return true
			}
		}
	}
	return false
}
