package session

import (
	"slices"

	"blaiseboard/ui/internal/tab"
)

// InsertTab adds a tab at a place, until remove is called.
func InsertTab(at int, newTab func(*tab.Subject) tab.Tab) (remove func()) {
	before := newTabs
	newTabs = slices.Insert(slices.Clone(newTabs), at, newTab)
	return func() { newTabs = before }
}
