//go:build realagents

package logfile_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
)

// claude is Claude Code behind its SDK's protocol. The test stands for the person, who denies whatever names "never".
type claude struct {
	*process
	session string
	// lastReply is the uuid of the last line of a reply.
	lastReply string
}

func (b *bench) claude(t *testing.T, args ...string) *claude {
	c := &claude{process: b.start(t, "claude", append([]string{
		"-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json",
		"--permission-mode", "default", "--permission-prompt-tool", "stdio",
	}, args...)...)}
	c.hear = func(line gjson.Result) {
		switch line.Get("type").Str {
		case "result":
			c.session = line.Get("session_id").Str
		case "assistant":
			c.lastReply = line.Get("uuid").Str
		case "control_request":
			verdict := object{"behavior": "allow", "updatedInput": line.Get("request.input").Value()}
			if personDenies(line.Get("request.input").Raw) {
				verdict = object{"behavior": "deny", "message": "Not that one."}
			}
			c.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": line.Get("request_id").Str, "response": verdict}})
		}
	}
	return c
}

func (c *claude) ask(text string) {
	c.send(object{"type": "user", "message": object{"role": "user", "content": text}})
}

// turns sends each message once the turn before is over, and lets the agent end.
func (c *claude) turns(texts ...string) *claude {
	for _, text := range texts {
		c.ask(text)
		c.until("type", "result")
	}
	c.finish()
	return c
}

func bash(command string) mockmodel.Reply { return mockmodel.Use("Bash", object{"command": command}) }

func say(text string) mockmodel.Reply { return mockmodel.Reply{Text: text} }

func TestRealAgentLogsOfClaudeCode(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write(t, ".claude/settings.json", `{"permissions":{"deny":["Bash(rm:*)"]}}`)
	stories := newStories(b)
	tax := filepath.Join(b.repo, "tax.py")

	work := b.claude(t).turns("Round the tax down: " + b.Script("work",
		mockmodel.Use("Read", object{"file_path": tax}),
		mockmodel.Use("Edit", object{"file_path": tax, "old_string": "0.19", "new_string": "0.18"}),
		bash("ls missing"), bash("touch allowed"), bash("touch never"), bash("rm -rf tax.py"), say("Rounded.")))
	stories.add("calls and who decided", work.session, ending{
		state: "finished", last: "Rounded.", files: "tax.py",
		calls: "read ok by policy; edit ok by person; ls missing failed by policy; touch allowed ok by person; touch never denied by person; rm -rf tax.py blocked by policy",
	})
	testkit.Equal(t, b.made("allowed") && b.made("tax.py") && !b.made("never"), true)
	b.write(t, "streams/claude-work.jsonl", work.printed.String())

	first := b.claude(t).turns("Count the pallets: " + b.Script("pallets", bash("echo 40"), say("Forty.")))
	b.claude(t, "--resume", first.session).turns("Empty the bins: " + b.Script("bins", bash("echo emptied"), say("Withdrawn.")))
	b.claude(t, "--resume", first.session, "--resume-session-at", first.lastReply).turns("Count the crates: " + b.Script("crates", say("Nine.")))
	stories.add("a resume and a rewind", first.session, ending{state: "finished", last: "Nine.", takenBack: 1, calls: "echo 40 ok by policy; echo emptied ok by policy"})

	fork := b.claude(t, "--resume", first.session, "--fork-session").turns("Count the boxes: " + b.Script("boxes", bash("echo 3"), say("Three.")))
	stories.add("a fork", fork.session, ending{state: "finished", last: "Three.", calls: "echo 3 ok by policy", forkedFrom: first.session})

	compact := b.claude(t).turns("List the shelves: "+b.Script("shelves", bash("echo shelves"), say("Listed.")), "/compact", "Go on: "+b.Script("after", say("Went on.")))
	stories.add("compaction", compact.session, ending{state: "finished", last: "Went on.", calls: "echo shelves ok by policy"})

	agent := func(script string, background bool) mockmodel.Reply {
		return mockmodel.Use("Agent", object{"description": "Count", "prompt": script, "subagent_type": "general-purpose", "run_in_background": background})
	}
	near := b.claude(t).turns("Audit aisle 4: " + b.Script("near", agent(b.Script("near-kid", bash("echo 12"), say("Twelve.")), false), say("Aisle 4 has twelve.")))
	stories.add("a sub-agent in the foreground", near.session, ending{state: "finished", last: "Aisle 4 has twelve.", threads: 1, calls: "Agent ok by policy; echo 12 ok by policy"})
	b.write(t, "streams/claude-sub-agent.jsonl", near.printed.String())

	// These two go on only once the turn is over, so their notices start a second turn.
	over := make(chan struct{})
	far := b.claude(t)
	far.ask("Audit aisle 5: " + b.Script("far", agent(b.Script("far-kid", bash("echo 7"), mockmodel.Reply{Text: "Seven.", Hold: over}), true), say("Started."), say("Aisle 5 has seven.")))
	far.until("type", "result")
	close(over)
	far.until("type", "result")
	far.finish()
	stories.add("a sub-agent in the background", far.session, ending{state: "finished", last: "Aisle 5 has seven.", threads: 1, calls: "Agent ok by policy; echo 7 ok by policy"})

	const late = "sh -c 'until [ -e go ]; do sleep 0.1; done; exit 2'"
	background := b.claude(t)
	background.ask("Rebuild the index: " + b.Script("index", mockmodel.Use("Bash", object{"command": late, "run_in_background": true}), say("Started."), say("It failed.")))
	background.until("type", "result")
	b.write(t, "shop/go", "")
	background.until("type", "result")
	background.finish()
	stories.add("a command in the background", background.session, ending{state: "finished", last: "It failed.", calls: late + " failed by person"})

	stopped := b.claude(t)
	stopped.ask("Run the slow tests: " + b.Script("slow", bash("touch begun; tail -f tax.py")))
	stopped.until("type", "control_request")
	for start := time.Now(); !b.made("begun") && time.Since(start) < time.Minute; {
		time.Sleep(20 * time.Millisecond)
	}
	stopped.send(object{"type": "control_request", "request_id": "stop", "request": object{"subtype": "interrupt"}})
	stopped.until("type", "result")
	stopped.finish()
	stories.add("an interrupt", stopped.session, ending{state: "interrupted", calls: "touch begun; tail -f tax.py interrupted"})

	failed := b.claude(t).turns("Price the stock: " + b.Script("broken", bash("echo priced"), mockmodel.Reply{Status: 400}))
	stories.add("an API failure", failed.session, ending{state: "failed", calls: "echo priced ok by policy"})

	limited := b.claude(t, "--max-turns", "1").turns("Check every shelf: " + b.Script("long", bash("echo one"), bash("echo two")))
	stories.add("a limit", limited.session, ending{state: "failed", calls: "echo one ok by policy"})

	b.keep(t, ".claude/projects")
	stories.check(t, "Claude Code", ".claude/projects")
	stories.checkStream(t, "Claude Code", "calls and who decided", "streams/claude-work.jsonl")
	stories.checkStream(t, "Claude Code", "a sub-agent in the foreground", "streams/claude-sub-agent.jsonl")
}
