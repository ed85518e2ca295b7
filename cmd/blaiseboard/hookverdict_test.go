//go:build unix

package main

import (
	"testing"

	"blaiseboard/internal/testkit"
)

func TestAPromptThatAHookAnsweredIsPutDownToNoOneElse(t *testing.T) {
	const head = `{"sessionId":"s","type":`
	log := testkit.Write(t, "s.jsonl", head+`"user","message":{"content":"Bake"}}
`+head+`"assistant","message":{"content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"mix"}}]}}
`+head+`"attachment","attachment":{"type":"hook_permission_decision","toolUseID":"c","hookEvent":"PermissionRequest"}}
`+head+`"user","message":{"content":[{"type":"tool_result","tool_use_id":"c"}]},"permissionDecision":{"decision":"accept","source":"hook"}}
`)
	s := newScript(t)
	testkit.Contains(t, s.sh(0, "calls by:hook --in "+log), "ok · through a hook")
	words := testkit.Write(t, "s.txt", s.sh(0, "export --format words "+log))
	for _, file := range []string{log, words} {
		testkit.Contains(t, s.sh(0, "explain "+file), "waited, then allowed through a hook")
	}
}
