package desk

import (
	"context"
	"slices"

	"blaiseboard/internal/operator/evidence"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/text/toolinput"
	"blaiseboard/model"
)

// logReader is a board that has its sessions' events.
type logReader interface {
	Log(model.SessionKey) model.Log
}

// diskOf is nil for a source that is not on this machine.
func (d *Desk) diskOf(source string) rules.Disk {
	if !slices.Contains(d.options.LocalSources, source) {
		return nil
	}
	return LocalDisk{}
}

// surroundings gives the rules what they may look into before they allow a call.
func (d *Desk) surroundings(ctx context.Context, board Board, item inbox.Item) rules.Surroundings {
	around := rules.Surroundings{Disk: d.diskOf(item.Row.Source)}
	reader, able := board.(logReader)
	if !able {
		return around
	}
	around.Rewritten = func() bool {
		log := reader.Log(item.Row.Key())
		if log == nil {
			return true
		}
		changes := evidence.Gather(ctx, log, item.Call, toolinput.ShapeOf(item.Call.Input)).Changes
		return len(changes) > 0 || ctx.Err() != nil
	}
	return around
}
