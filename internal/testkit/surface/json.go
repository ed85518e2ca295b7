package surface

import (
	"cmp"
	"go/types"
	"reflect"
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

// JSONFields lists the path and the JSON kind of every value that a type writes.
// It names no Go type, so those are free to move and to be renamed.
func JSONFields(path string, t types.Type) []string {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return JSONFields(path, pointer.Elem())
	}
	if member(t, "MarshalJSON") != nil {
		return customFields(path, t)
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return []string{path + " " + basicKind(t)}
	case *types.Slice:
		return append(JSONFields(path+"[]", t.Elem()), path+" array")
	case *types.Array:
		return []string{path + " array"}
	case *types.Map:
		return append(JSONFields(path+".*", t.Elem()), path+" object")
	case *types.Struct:
		return structFields(path, t)
	}
	return []string{path + " any"}
}

// customFields knows the types that write themselves: times, raw JSON, and a Value that may be null.
func customFields(path string, t types.Type) []string {
	if value, ok := member(t, "Value").(*types.Var); ok {
		return JSONFields(path, value.Type())
	}
	if member(t, "UnixNano") != nil {
		return []string{path + " time"}
	}
	return []string{path + " any"}
}

func member(t types.Type, name string) types.Object {
	object, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return object
}

func basicKind(t *types.Basic) string {
	switch {
	case t.Info()&types.IsString != 0:
		return "string"
	case t.Info()&types.IsBoolean != 0:
		return "boolean"
	}
	return "number"
}

func structFields(path string, fields *types.Struct) []string {
	lines := []string{path + " object"}
	for i := range fields.NumFields() {
		field := fields.Field(i)
		name, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		switch {
		case field.Embedded() && name == "":
			lines = append(lines, JSONFields(path, field.Type())...)
		case field.Exported() && name != "-":
			lines = append(lines, JSONFields(path+"."+cmp.Or(name, field.Name()), field.Type())...)
		}
	}
	return lines
}
