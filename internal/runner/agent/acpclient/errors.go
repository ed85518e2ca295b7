package acpclient

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/runner/plug"
)

func needsLogin(err error) bool {
	var refusal *acp.RequestError
	return errors.As(err, &refusal) && (refusal.Code == authRequired || refusal.Code == http.StatusUnauthorized)
}

// describe gives an agent's error in its own words, without the JSON around them.
func describe(err error) string {
	var refusal *acp.RequestError
	if !errors.As(err, &refusal) {
		return err.Error()
	}
	text := cmp.Or(gjson.Get(refusal.Message, "error.message").Str, strings.TrimPrefix(refusal.Message, "Internal error: "))
	if detail := cmp.Or(gjson.GetBytes(refusal.Data, "details").Str, gjson.GetBytes(refusal.Data, "error").Str); detail != "" {
		text += ": " + detail
	}
	return fmt.Sprintf("%.2000s", text)
}

// explain finds the cause behind a request that failed.
func (c *client) explain(err error) error {
	if wrong := settingError(""); errors.As(err, &wrong) {
		return wrong
	}
	if needsLogin(err) {
		advice := "log in where it runs, or list its key under env in blaise.yml"
		if methods := c.authMethods(); len(methods) > 0 && c.settings.Auth == "" {
			advice += ", and give one of its methods as its auth under agents: " + listOrNone(methods)
		}
		return fmt.Errorf("the agent has no valid login: %s (%s)", describe(err), advice)
	}
	// A write can fail a moment before the exit is seen. The words may also be those of an agent that lives on.
	if strings.Contains(describe(err), "broken pipe") {
		closedWithin(exitTimeout, c.dead)
	}
	if c.Alive() {
		return fmt.Errorf("the agent failed: %s", describe(err))
	}
	<-c.dead
	if err := c.lines.failure(); err != nil {
		return err
	}
	ending := errors.New("it closed its output")
	select {
	case <-c.process.Done():
		ending = cmp.Or(c.process.Err(), errors.New("exit status 0"))
	default:
	}
	return fmt.Errorf("the agent stopped: %w", plug.Explain(ending, c.stderr))
}
