package surface

import (
	"cmp"
	"go/types"
	"reflect"
	"strings"
)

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
