package quirks

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

// codex is Codex, behind codex-acp.
var codex = Agent{
	Name:        "@agentclientprotocol/codex-acp",
	KeyFiles:    []string{".codex/auth.json", ".codex/shell_snapshots"},
	DirVariable: "CODEX_HOME",
	Sandbox:     Sandbox{Program: "codex", OffInMode: "agent-full-access", Arguments: "cli sandbox --", Launcher: "bwrap"},
	// In "agent" another model answers its asks, and "workspace-write" deletes files unasked.
	AskingModes: []string{"read-only"},
	Unseen: []string{
		"commands in its read-only sandbox, which can read any file of yours",
		"whatever a rule in ~/.codex/rules allows",
	},
	Calls: Calls{
		LocationsAreSources: true,
		OutputPiece:         "_meta.terminal_output_delta.data",
		ExitCode:            "_meta.terminal_exit.exit_code",
		CommandsOutliveTurn: true,
		UncountedSubAgent:   "rawInput.agentThreadId",
	},
	AfterDeny: EndsTurn,
	ReadNews:  readCodexNews,
}

// readCodexNews finds a failure in the thread's status, since the prompt is then answered with end_turn.
func readCodexNews(params gjson.Result) News {
	said := params.Get("update._meta.codex")
	if problem := said.Get("error"); problem.Get("willRetry").Bool() {
		return News{Retrying: strings.TrimSpace(problem.Get("additionalDetails").Str + " (" + problem.Get("message").Str + ")")}
	}
	if subAgent := params.Get("update.rawInput"); subAgent.Get("agentThreadId").Exists() {
		return codexSubAgent(subAgent)
	}
	return News{Failed: said.Get("threadStatus.type").Str == "systemError"}
}

// codexSubAgent reads a call that only says that a sub-agent has started or stopped.
func codexSubAgent(input gjson.Result) News {
	task := Task{ID: input.Get("agentThreadId").Str, Description: "sub-agent " + path.Base(input.Get("agentPath").Str)}
	switch input.Get("activityKind").Str {
	case "started":
		task.InBackground = true
	case "completed", "interrupted":
		task.Ended = true
	default:
		return News{}
	}
	return News{Task: &task}
}
