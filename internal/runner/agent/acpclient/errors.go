package acpclient

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// The protocol's codes.
const (
	authRequired     = -32000
	resourceNotFound = -32002
	internalError    = -32603
)

// stockMessages say nothing of the cause.
var stockMessages = []string{"Internal error", "Invalid params", "Invalid request"}

func hasCode(err error, codes ...int) bool {
	var refusal *acp.RequestError
	return errors.As(err, &refusal) && slices.Contains(codes, refusal.Code)
}

func needsLogin(err error) bool { return hasCode(err, authRequired, http.StatusUnauthorized) }

// inWords gives a text that may be an API's JSON error without the JSON around it.
func inWords(text string) string {
	return strings.TrimSpace(cmp.Or(gjson.Get(text, "error.message").Str, strings.TrimPrefix(text, "Internal error: ")))
}

// describe gives an agent's error in its own words.
func describe(err error) string {
	var refusal *acp.RequestError
	if !errors.As(err, &refusal) {
		return err.Error()
	}
	text := inWords(refusal.Message)
	data := gjson.ParseBytes(refusal.Data)
	detail := data.Str
	for _, path := range []string{"details", "error", "error.message", "message", "reason", "cause"} {
		detail = cmp.Or(detail, data.Get(path).Str)
	}
	if detail == "" && len(data.Raw) > len("null") && slices.Contains(stockMessages, text) {
		detail = data.Get("@ugly").Raw
	}
	if !strings.Contains(text, detail) {
		text += ": " + inWords(detail)
	}
	return fmt.Sprintf("%.2000s", escapes.ReplaceAllString(text, ""))
}

// explain finds the cause behind a request that failed.
func (t *conversation) explain(err error) error {
	if wrong := settingError(""); errors.As(err, &wrong) {
		return wrong
	}
	if needsLogin(err) {
		advice := "log in where it runs, or list its key under env in blaise.yml"
		if methods := t.authMethods(); len(methods) > 0 && t.settings.Auth == "" {
			advice += ", and give one of its methods as its auth under agents: " + listOrNone(methods)
		}
		return fmt.Errorf("the agent has no valid login: %s (%s)", describe(err), advice)
	}
	return t.process.explain(err)
}

func (p *process) explain(err error) error {
	// A write can fail a moment before the exit is seen. The words may also be those of an agent that lives on.
	if strings.Contains(describe(err), "broken pipe") {
		closedWithin(exitTimeout, p.dead)
	}
	if p.alive() {
		return fmt.Errorf("the agent failed: %s", describe(err))
	}
	<-p.dead
	if err := p.lines.failure(); err != nil {
		return err
	}
	ending := errors.New("it closed its output")
	select {
	case <-p.command.Done():
		ending = cmp.Or(p.command.Err(), errors.New("exit status 0"))
	default:
	}
	if cause := p.stderr.cause(); cause != "" {
		return fmt.Errorf("the agent stopped: %w: %s", ending, cause)
	}
	return fmt.Errorf("the agent stopped: %w", ending)
}
