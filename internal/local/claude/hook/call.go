package hook

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	permissionRequest = "PermissionRequest"
	// largestCall bounds what Claude Code may send. A larger call is left to its terminal.
	largestCall = 8 << 20
)

// call is what Claude Code gives the hook. It has no id.
type call struct {
	Event      string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
	Thread     string          `json:"agent_id"`
	Asker      string          `json:"agent_type"`
}

// readCall refuses the payloads of other events, and of other programs that run Claude Code's hooks.
func readCall(stdin io.Reader) (call, bool) {
	var c call
	if json.NewDecoder(io.LimitReader(stdin, largestCall)).Decode(&c) != nil {
		_, _ = io.Copy(io.Discard, stdin) // Claude Code reports a hook that breaks its pipe.
		return c, false
	}
	return c, c.Event == permissionRequest && c.Session != "" && c.Tool != "" && bytes.HasPrefix(c.Input, []byte("{"))
}

// hidesDialog reports whether Claude Code keeps the dialog back until the hook returns, as it does for
// a sub-agent in the background. Any sub-agent that is not known to be in the foreground counts as one.
func (c call) hidesDialog() bool {
	if c.Thread == "" {
		return false
	}
	folder := filepath.Join(strings.TrimSuffix(c.Transcript, ".jsonl"), "subagents")
	content, _ := os.ReadFile(filepath.Join(folder, filepath.Base("agent-"+c.Thread+".meta.json")))
	about := gjson.ParseBytes(content)
	// A nested one may be in the foreground of a parent that is not.
	return about.Get("requestShape").Str != "foreground" || about.Get("spawnDepth").Int() > 1
}

// output is what the hook prints.
type output struct {
	Specific specificOutput `json:"hookSpecificOutput"`
}

type specificOutput struct {
	Event    string    `json:"hookEventName"`
	Decision *decision `json:"decision"`
}

type decision struct {
	Behavior    string          `json:"behavior"`
	Message     string          `json:"message,omitempty"`
	Input       json.RawMessage `json:"updatedInput,omitempty"`
	Permissions []modeChange    `json:"updatedPermissions,omitempty"`
}

type modeChange struct {
	Type        string `json:"type"`
	Mode        string `json:"mode"`
	Destination string `json:"destination"`
}
