package config_test

import (
	"fmt"
	"testing"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/testkit"
)

func TestYourTurnReachesScriptsAndHostedSessionsOnlyOnRequest(t *testing.T) {
	testkit.Equal(t, config.Default().Notify.YourTurn, false)
	cfg, err := config.Parse([]byte("your_turn: all\nnotify:\n  your_turn: true\n"))
	testkit.Must(t, err)
	testkit.Equal(t, cfg.YourTurn, inbox.AllTurns)
	testkit.Equal(t, cfg.Notify.YourTurn, true)
	_, err = config.Parse([]byte("your_turn: true\n"))
	testkit.Contains(t, fmt.Sprint(err), "line 1", "coding")
}
