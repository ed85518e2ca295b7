package ui

import (
	"cmp"
	"strings"

	"blaiseboard/model"
)

// ordering is how the board sorts and groups its rows.
type ordering struct{ sort, group int }

var (
	sortNames  = []string{"attention", "cost", "age", "title"}
	groupNames = []string{"", "state", "agent", "source"}
)

// compare is a total order, so that a row can be found by a binary search.
func (o ordering) compare(a, b *model.Row) int {
	by := 0
	if groupNames[o.group] == "state" {
		by = cmp.Compare(a.Attention(), b.Attention())
	}
	if by == 0 && o.group != 0 {
		by = strings.Compare(o.label(a), o.label(b))
	}
	if by != 0 {
		return by
	}
	switch sortNames[o.sort] {
	case "cost":
		by = cmp.Compare(b.Cost.Cents, a.Cost.Cents)
	case "age":
		by = b.Created.Compare(a.Created)
	case "title":
		by = strings.Compare(strings.ToLower(titleOf(a)), strings.ToLower(titleOf(b)))
	}
	if by != 0 {
		return by
	}
	return a.CompareAttention(b)
}

// label names a row's group.
func (o ordering) label(r *model.Row) string {
	switch groupNames[o.group] {
	case "state":
		if r.State == model.Unknown && r.Unread {
			return "not read yet"
		}
		if r.State == model.Terminated && r.Error != nil {
			return "terminated by an error"
		}
		return r.State.Words()
	case "agent":
		return cmp.Or(r.Agent, "no agent named")
	case "source":
		return cmp.Or(r.Source, "files")
	}
	return ""
}

func titleOf(r *model.Row) string { return cmp.Or(strings.TrimSpace(r.Title), r.ID) }
