package model_test

import (
	"slices"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestOnlyASessionThatWorksOrIsAboutToIsBusy(t *testing.T) {
	busy := slices.DeleteFunc(slices.Clone(model.States()), func(s model.State) bool { return !s.Busy() })
	slices.Sort(busy)
	testkit.Equal(t, busy, []model.State{model.Queued, model.Retrying, model.Running})
}
