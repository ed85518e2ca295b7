package toolinput

import "slices"

// withoutMoreEdits takes out more_edits, the list of further changes that a call such as a patch makes.
// It leaves the input as it is unless every item of that list is an object with fields.
func (in Input) withoutMoreEdits() (Input, []Shape) {
	start := slices.IndexFunc(in.Fields, func(f Field) bool { return f.Depth == 0 && f.Kind == Group && f.Name == "more_edits" })
	if start < 0 {
		return in, nil
	}
	var items []Input
	end := start + 1
	for ; end < len(in.Fields) && in.Fields[end].Depth > 0; end++ {
		switch field := in.Fields[end]; {
		case field.Depth == 1 && field.InList && field.Kind == Group:
			items = append(items, Input{})
		case field.Depth == 1 || field.Depth == 2 && field.InList:
			return in, nil
		default:
			field.Depth -= 2
			last := &items[len(items)-1]
			last.Fields = append(last.Fields, field)
		}
	}
	shapes := make([]Shape, len(items))
	for i, item := range items {
		shapes[i] = item.shape()
	}
	return Input{Fields: slices.Concat(in.Fields[:start], in.Fields[end:])}, shapes
}
