//go:build realagents

package logfile_test

import (
	"strconv"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
)

// codexServer is Codex behind the protocol that its own terminal uses. The test stands for the person.
type codexServer struct {
	*process
	requests int
}

func (b *bench) codex(t *testing.T) *codexServer {
	c := &codexServer{process: b.start(t, "codex", "app-server")}
	c.hear = func(line gjson.Result) {
		if line.Get("method").Exists() && line.Get("id").Exists() {
			decision := "accept"
			if personDenies(line.Get("params.command").Str) {
				decision = "decline"
			}
			c.send(object{"id": line.Get("id").Value(), "result": object{"decision": decision}})
		}
	}
	c.call("initialize", object{"clientInfo": object{"name": "test", "version": "1"}, "capabilities": object{"experimentalApi": true}})
	c.send(object{"method": "initialized"})
	return c
}

func (c *codexServer) call(method string, params object) gjson.Result {
	c.t.Helper()
	c.requests++
	id := "request-" + strconv.Itoa(c.requests)
	c.send(object{"id": id, "method": method, "params": params})
	reply := c.until("id", id)
	if reply.Get("error").Exists() {
		c.t.Fatalf("%s: %s", method, reply.Raw)
	}
	return reply.Get("result")
}

// thread starts one with no sandbox, which not every machine can give. Rules still make it ask.
func (c *codexServer) thread() string {
	return c.call("thread/start", object{"approvalPolicy": "on-request", "sandbox": "danger-full-access"}).Get("thread.id").Str
}

// turn returns the turn's id once it is over.
func (c *codexServer) turn(thread, text string) string {
	id := c.call("turn/start", object{"threadId": thread, "input": []object{{"type": "text", "text": text}}}).Get("turn.id").Str
	c.untilTurnEnds(thread)
	return id
}

func (c *codexServer) untilTurnEnds(thread string) {
	for ended := ""; ended != thread; {
		ended = c.until("method", "turn/completed").Get("params.threadId").Str
	}
}

func run(command string) mockmodel.Reply {
	return mockmodel.Use("exec_command", object{"cmd": command})
}

func collaborate(tool string, input object) mockmodel.Reply {
	reply := mockmodel.Use(tool, input)
	reply.Calls[0].Namespace = "collaboration"
	return reply
}

func TestRealAgentLogsOfCodex(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write(t, ".codex/rules/default.rules", `prefix_rule(pattern=["rm"], decision="forbidden")`+"\n"+`prefix_rule(pattern=["touch"], decision="prompt")`+"\n")
	stories := newStories(b)
	c := b.codex(t)

	work := c.thread()
	c.turn(work, "Round the tax down: "+b.Script("work",
		mockmodel.Use("apply_patch", "*** Begin Patch\n*** Update File: tax.py\n@@\n-RATE = 0.19\n+RATE = 0.18\n*** End Patch\n"),
		mockmodel.Use("apply_patch", "*** Begin Patch\n*** Update File: absent.py\n@@\n-a\n+b\n*** End Patch\n"),
		run("ls missing"), run("touch allowed"), run("touch never"), run("rm -rf tax.py"), say("Rounded.")))
	c.call("thread/name/set", object{"threadId": work, "name": "Tax rate"})
	stories.add("calls and who decided", work, ending{
		state: "finished", last: "Rounded.", files: "tax.py", title: "Tax rate",
		calls: "edit ok; edit failed; ls missing failed; touch allowed ok; touch never denied by person; rm -rf tax.py blocked by policy",
	})
	testkit.Equal(t, b.made("allowed") && b.made("tax.py") && !b.made("never"), true)

	script := c.thread()
	c.turn(script, "Note the stock: "+b.Script("script",
		mockmodel.Use("exec", `if (false) await tools.exec_command({cmd:"mkdir skipped"}); text("nothing")`),
		mockmodel.Use("exec", `for (const name of ["tax.py", "missing"]) text(await tools.exec_command({cmd:"ls " + name}))`),
		mockmodel.Use("exec", `text(await tools.apply_patch("*** Begin Patch\n*** Add File: " + "NOTE.md\n+40\n*** End Patch\n"))`),
		mockmodel.Use("exec", `text(await tools.exec_command({cmd:"touch never"}))`),
		mockmodel.Use("exec", `text(await tools.exec_command({cmd:"rm -rf tax.py"}))`),
		say("Noted.")))
	stories.add("scripts", script, ending{
		state: "finished", last: "Noted.", files: "NOTE.md",
		calls: "exec ok; exec failed; ls tax.py ok; ls missing failed; exec ok; write ok; exec failed; touch never denied by person; exec blocked by policy",
	})

	slow := c.thread()
	const late = "sleep 1; exit 2"
	c.turn(slow, "Rebuild the index: "+b.Script("index", mockmodel.Use("exec_command", object{"cmd": late, "yield_time_ms": 1}), run("sleep 2"), say("It failed.")))
	stories.add("a command in the background", slow, ending{state: "finished", last: "It failed.", calls: late + " failed; sleep 2 ok"})

	for _, mode := range []string{"paginated", "legacy"} {
		first := c.call("thread/start", object{"approvalPolicy": "never", "sandbox": "danger-full-access", "historyMode": mode}).Get("thread.id").Str
		c.turn(first, "Count the pallets: "+b.Script("pallets", run("echo 40"), say("Forty.")))
		counted := ending{state: "finished", last: "Forty.", calls: "echo 40 ok"}
		if mode == "paginated" {
			withdrawn := c.turn(first, "Empty the bins: "+b.Script("bins", run("echo emptied"), say("Withdrawn.")))
			c.call("thread/revert", object{"threadId": first, "beforeTurnId": withdrawn})
			c.turn(first, "Count the crates: "+b.Script("crates", say("Nine.")))
			counted = ending{state: "finished", last: "Nine.", takenBack: 1, calls: "echo 40 ok; echo emptied ok"}
		}
		stories.add("what is forked, "+mode, first, counted)

		fork := c.call("thread/fork", object{"threadId": first, "approvalPolicy": "never", "sandbox": "danger-full-access"}).Get("thread.id").Str
		c.turn(fork, "Count the boxes: "+b.Script("boxes", run("echo 3"), say("Three.")))
		stories.add("a fork, "+mode, fork, ending{state: "finished", last: "Three.", calls: "echo 3 ok", forkedFrom: first})
	}

	lead := c.thread()
	c.turn(lead, "Audit aisle 4: "+b.Script("near",
		collaborate("spawn_agent", object{"task_name": "counter", "fork_turns": "all", "message": b.Script("near-kid", run("sleep 1; echo 12"), say("Twelve."))}),
		collaborate("wait_agent", object{"timeout_ms": 60000}), say("Aisle 4 has twelve.")))
	stories.add("a sub-agent that is waited for", lead, ending{state: "finished", last: "Aisle 4 has twelve.", threads: 1, calls: "spawn_agent ok; wait_agent ok; sleep 1; echo 12 ok"})

	over := make(chan struct{})
	far := c.thread()
	c.turn(far, "Audit aisle 5: "+b.Script("far",
		collaborate("spawn_agent", object{"task_name": "counter", "fork_turns": "none", "message": b.Script("far-kid", mockmodel.Reply{Text: "Seven.", Hold: over})}), say("Started.")))
	close(over)
	c.until("method", "turn/completed")
	stories.add("a sub-agent in the background", far, ending{state: "finished", last: "Started.", threads: 1, calls: "spawn_agent ok"})

	for name, status := range map[string]int{"an API failure": 400, "a limit": 429} {
		failed := c.thread()
		c.turn(failed, "Price the stock: "+b.Script("broken", run("echo priced"), mockmodel.Reply{Status: status}))
		stories.add(name, failed, ending{state: "failed", calls: "echo priced ok"})
	}

	compact := c.thread()
	c.turn(compact, "List the shelves: "+b.Script("shelves", run("echo shelves"), say("Listed.")))
	c.call("thread/compact/start", object{"threadId": compact})
	c.untilTurnEnds(compact)
	c.finish()
	b.start(t, "codex", "exec", "resume", compact, "Go on: "+b.Script("after", say("Went on."))).finish()
	stories.add("compaction and a resume", compact, ending{state: "finished", last: "Went on.", calls: "echo shelves ok"})

	printed := b.start(t, "codex", "exec", "--json", "--sandbox", "danger-full-access", "Find the list: "+b.Script("batch", run("ls missing"), say("None."))).finish()
	b.write(t, "streams/codex-exec.jsonl", printed)
	stories.add("exec", gjson.Get(printed, "thread_id").Str, ending{state: "finished", last: "None.", calls: "ls missing failed"})

	b.keep(t, ".codex/sessions")
	b.keep(t, ".codex/session_index.jsonl")
	stories.check(t, "Codex", ".codex/sessions")
	stories.checkStream(t, "Codex", "exec", "streams/codex-exec.jsonl")
}
