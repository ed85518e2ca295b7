package acpclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/plug"
)

// Files are read and written by commands in the agent's own place, so inside its container if it has one.
const (
	readScript  = `[ -e "$1" ] || { echo "` + noSuchFile + `" >&2; exit 1; }; [ -f "$1" ] || { echo "it is not a regular file" >&2; exit 1; }; head -c "$2" <"$1"`
	writeScript = `mkdir -p -- "$2" && cat >"$1"`
	noSuchFile  = "there is no such file"

	maxFileBytes     = 32 << 20
	fileTimeout      = time.Minute
	resourceNotFound = -32002
	internalError    = -32603
)

func (c *client) runScript(ctx context.Context, command plug.Command, script string, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, fileTimeout)
	defer cancel()
	command.Args = slices.Concat([]string{"/bin/sh", "-c", script, "sh"}, args)
	return c.place.Run(ctx, command)
}

func (c *client) readFile(ctx context.Context, params gjson.Result) (any, *acp.RequestError) {
	name := params.Get("path").Str
	var content bytes.Buffer
	err := c.runScript(ctx, plug.Command{Stdout: &content}, readScript, name, fmt.Sprint(maxFileBytes+1))
	switch {
	case err != nil && strings.Contains(err.Error(), noSuchFile):
		return nil, acp.NewRequestError(resourceNotFound, "Resource not found: "+name, nil)
	case err != nil:
	case content.Len() > maxFileBytes:
		err = fmt.Errorf("it is larger than the limit of %d MiB", maxFileBytes>>20)
	case !utf8.Valid(content.Bytes()):
		// JSON would change its bytes, and an edit would then write them back.
		err = errors.New("it is not UTF-8 text")
	default:
		return acp.ReadTextFileResponse{Content: someLines(content.String(), params.Get("line").Int(), params.Get("limit"))}, nil
	}
	return nil, acp.NewRequestError(internalError, fmt.Sprintf("cannot read %s: %v", name, err), nil)
}

// someLines returns the lines from first, which counts from 1, up to the limit if there is one.
func someLines(text string, first int64, limit gjson.Result) string {
	var kept strings.Builder
	var number, count int64
	for line := range strings.Lines(text) {
		number++
		if number >= first && (limit.Type != gjson.Number || count < limit.Int()) {
			kept.WriteString(line)
			count++
		}
	}
	return kept.String()
}

func (c *client) writeFile(ctx context.Context, params gjson.Result) (any, *acp.RequestError) {
	name, content := params.Get("path").Str, params.Get("content")
	if name == "" || content.Type != gjson.String {
		return nil, acp.NewInvalidParams("a write needs a path and content")
	}
	logOutcome := c.logWrite(name, content.Str)
	err := fmt.Errorf("the message is larger than the limit of %d MiB", maxLine>>20)
	if !wasCut(params.Raw) {
		err = c.runScript(ctx, plug.Command{Stdin: strings.NewReader(content.Str)}, writeScript, name, path.Dir(name))
	}
	if err != nil {
		problem := fmt.Sprintf("cannot write %s: %v", name, err)
		logOutcome("The runner "+problem, true)
		return nil, acp.NewRequestError(internalError, problem, nil)
	}
	logOutcome(fmt.Sprintf("The agent wrote %s (%d bytes).", name, len(content.Str)), false)
	return acp.WriteTextFileResponse{}, nil
}

// logWrite returns the function that logs how a write went. A write that belongs to an allowed
// call gets a notice. Any other is a call of its own, which ran unasked.
func (c *client) logWrite(name, content string) func(outcome string, failed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isForThisFile := func(call *toolCall) bool {
		return call.phase == allowed && c.namesFile(gjson.ParseBytes(call.describe().Input), name)
	}
	if slices.ContainsFunc(c.calls, isForThisFile) {
		return func(outcome string, _ bool) { c.report.Log(wire.Notice(outcome)) }
	}
	var input fields
	input.add("file_path", name)
	input.add("content", content)
	id := c.report.Use(agent.Call{Tool: "write", Input: input.encode()})
	return func(outcome string, failed bool) { c.report.Log(wire.Result(id, outcome, failed)) }
}

// namesFile reports whether some text in a call's input is a path to this very file.
func (c *client) namesFile(input gjson.Result, name string) bool {
	if input.Type != gjson.JSON {
		return input.Str != "" && c.fullPath(input.Str) == c.fullPath(name)
	}
	for _, value := range input.ForEach {
		if c.namesFile(value, name) {
			return true
		}
	}
	return false
}

func (c *client) fullPath(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(c.place.Dir, name)
}
