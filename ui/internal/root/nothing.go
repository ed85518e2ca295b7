package root

import (
	"context"
	"errors"
	"time"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/model"
)

// noDesk stands in where nothing remembers.
type noDesk struct{}

func (noDesk) Unseen(*model.Row) bool        { return false }
func (noDesk) See(*model.Row)                {}
func (noDesk) Snooze(string, time.Time)      {}
func (noDesk) SnoozedUntil(string) time.Time { return time.Time{} }
func (noDesk) AddRule(rules.Rule) error      { return errors.New("this board keeps no rules") }
func (noDesk) TakeProblem() string           { return "" }

// NoCommander stands in for a source that takes no commands.
type NoCommander struct{}

// Focus does nothing.
func (NoCommander) Focus(model.SessionKey) {}

// Do refuses.
func (NoCommander) Do(context.Context, model.Command) (model.Receipt, error) {
	return model.Receipt{}, model.ErrReadOnly
}
