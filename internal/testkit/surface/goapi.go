package surface

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"blaiseboard/internal/testkit"
)

// Load type-checks the packages that match the patterns, and returns them by import path.
func Load(tb testing.TB, dir string, patterns ...string) map[string]*types.Package {
	tb.Helper()
	// Only from source does a package bring its unexported types.
	mode := packages.NeedName | packages.NeedTypes | packages.NeedSyntax
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: mode}, patterns...)
	testkit.Must(tb, err)
	byPath := map[string]*types.Package{}
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			tb.Fatalf("%s does not compile: %v", pkg.PkgPath, pkg.Errors)
		}
		byPath[pkg.PkgPath] = pkg.Types
	}
	return byPath
}

// GoAPI lists a package's exported names with their types. An interface is one
// line, so that a new method changes it, while each field and method of any other
// type has a line of its own.
func GoAPI(pkg *types.Package) []string {
	var lines []string
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		name = pkg.Name() + "." + name
		switch object := object.(type) {
		case *types.Const:
			lines = append(lines, fmt.Sprintf("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString()))
		case *types.Var:
			lines = append(lines, name+" var "+spell(object.Type()))
		case *types.Func:
			lines = append(lines, name+" "+spell(object.Type()))
		case *types.TypeName:
			lines = append(lines, typeLines(name, types.Unalias(object.Type()))...)
		}
	}
	return lines
}

func typeLines(name string, t types.Type) []string {
	head := name + " type"
	if named, ok := t.(*types.Named); ok {
		head += spellTypeParams(named.TypeParams())
	}
	var lines []string
	switch underlying := t.Underlying().(type) {
	case *types.Interface:
		return []string{head + " " + spell(underlying)}
	case *types.Struct:
		lines = append(fieldLines(name, underlying), head+" struct")
		if types.Comparable(t) {
			lines = append(lines, name+" is comparable")
		}
	default:
		lines = []string{head + " " + spell(underlying)}
	}
	onValue := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		method := selection.Obj()
		if !method.Exported() {
			continue
		}
		lines = append(lines, name+"."+method.Name()+" method "+spell(method.Type()))
		if onValue.Lookup(nil, method.Name()) != nil {
			lines = append(lines, name+"."+method.Name()+" needs no pointer")
		}
	}
	return lines
}

func fieldLines(name string, fields *types.Struct) []string {
	var lines []string
	for field := range fields.Fields() {
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && field.Embedded():
			lines = append(lines, name+" embeds "+spell(field.Type()))
		case field.Exported():
			lines = append(lines, name+"."+field.Name()+" field "+spell(field.Type()))
		case field.Embedded() && isStruct:
			lines = append(lines, fieldLines(name, inner)...)
		}
	}
	return lines
}

// spell writes a type without what a caller cannot tell: the names of
// parameters, aliases, and which internal package a type is in.
func spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return spellNamed(t)
	case *types.Pointer:
		return "*" + spell(t.Elem())
	case *types.Slice:
		return "[]" + spell(t.Elem())
	case *types.Map:
		return "map[" + spell(t.Key()) + "]" + spell(t.Elem())
	case *types.Signature:
		return spellSignature(t)
	case *types.Interface:
		if !t.IsMethodSet() {
			return types.TypeString(t, packageName)
		}
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(spell(method.Type()), "func"))
		}
		slices.Sort(methods)
		return "interface{" + strings.Join(methods, "; ") + "}"
	default:
		return types.TypeString(t, packageName)
	}
}

func packageName(pkg *types.Package) string {
	if strings.Contains(pkg.Path(), "/internal/") {
		return "internal"
	}
	return pkg.Name()
}

func spellNamed(t *types.Named) string {
	name := t.Obj().Name()
	if pkg := t.Obj().Pkg(); pkg != nil {
		name = packageName(pkg) + "." + name
	}
	var arguments []string
	for argument := range t.TypeArgs().Types() {
		arguments = append(arguments, spell(argument))
	}
	return name + inBrackets(arguments)
}

func spellTypeParams(list *types.TypeParamList) string {
	var constraints []string
	for param := range list.TypeParams() {
		constraints = append(constraints, spell(param.Constraint()))
	}
	return inBrackets(constraints)
}

func inBrackets(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func spellSignature(signature *types.Signature) string {
	params := spellEach(signature.Params())
	if signature.Variadic() {
		last := len(params) - 1
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "func" + spellTypeParams(signature.TypeParams()) + "(" + strings.Join(params, ", ") + ")"
	if results := spellEach(signature.Results()); len(results) > 0 {
		text += " (" + strings.Join(results, ", ") + ")"
	}
	return text
}

func spellEach(tuple *types.Tuple) []string {
	var spelled []string
	for variable := range tuple.Variables() {
		spelled = append(spelled, spell(variable.Type()))
	}
	return spelled
}
