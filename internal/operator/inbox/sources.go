package inbox

import (
	"time"

	"blaiseboard/model"
)

// Blind is a source that cannot be read. Its row stands for the source, and has no id.
const Blind Kind = "blind"

// Sources appends an item for each source that cannot be read. Nothing else would tell that from a quiet one.
func Sources(items []Item, health []model.Health) []Item {
	for _, h := range health {
		if h.Blind.Cause == "" {
			continue
		}
		row := &model.Row{Source: h.Name, Link: model.Link{State: model.Polled}}
		row.Title, row.State, row.Since = h.Name, model.Unknown, h.Blind.Since
		id := h.Name + "//" + string(Blind) + "/" + h.Blind.Since.UTC().Format(time.RFC3339Nano)
		items = append(items, Item{ID: id, Kind: Blind, Row: row, Since: h.Blind.Since, Text: "cannot be read: " + h.Blind.Cause})
	}
	return items
}

// HasNoSession reports whether the item's row stands for something else: a source, or a deployment.
func (item Item) HasNoSession() bool { return item.Kind == Blind || item.Kind == Run }
