package acpclient_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

const (
	made     = "ask bash: touch made.txt && echo created | "
	allowed  = made + "allow | ok | finished"
	rejected = made + "deny | error | finished"
	unknown  = agent.Micros(-1)
)

// answers holds, for each transcript, its calls, verdicts, results and the state after each turn, and then its cost.
var answers = map[string]struct {
	story string
	cost  agent.Micros
}{
	"claude-01-hello":                    {"finished | finished", 11360},
	"claude-02-bash-allowed":             {allowed, 11220},
	"claude-02b-bash-auto-mode":          {"allow bash: touch made.txt && echo created | ok | finished", 11220},
	"claude-03-bash-rejected":            {rejected, 11220},
	"claude-03b-reason-then-reject":      {rejected, 16760},
	"claude-03c-reject-then-reason":      {rejected, 11220},
	"claude-04-edit-diff":                {"allow read: /workspace/greet.txt | ok | ask edit: /workspace/greet.txt (hello world => hello ACP) | allow | ok | ask write: /workspace/new.txt ( => brand new\n) | allow | ok | finished", 22300},
	"claude-05-two-tools":                {"ask bash: touch a.txt && echo a | allow | ok | ask bash: touch b.txt && echo oops >&2 && exit 3 | allow | error | finished | allow bash: cat greet.txt | ok | allow bash: ls | ok | finished", 22440},
	"claude-06-cancel-during-permission": {made + "error | interrupted | finished", 11220},
	"claude-07-kill-load":                {allowed + " | finished | finished", 22440},
	"claude-07b-kill-resume":             {allowed + " | finished | finished", 22440},
	"claude-07c-clean-exit-load":         {allowed + " | finished | finished", 22580},
	"claude-07d-kill-mid-permission":     {made + "error | failed: the agent stopped: signal: killed | finished", 5540},
	"claude-08a-api-529":                 {"failed: the agent failed: API Error: Repeated 529 Overloaded error | finished", 5680},
	"claude-08b-api-500":                 {"failed: the agent failed: API Error: 500 Internal server error. Th | finished", 5680},
	"claude-08c-api-401":                 {"failed: the agent has no valid login: Authentication required (log | finished", 5680},
	"claude-08d-api-401-default-retries": {"failed: the agent has no valid login: Authentication required (log | finished", 5680},
	"claude-09-no-credentials":           {"failed: the agent has no valid login: Authentication required (log", unknown},
	"claude-10-refusal-max-tokens":       {"refused | failed: the agent failed: API Error: Claude's response exceeded th", 33380},
	"claude-11-big-file-edit":            {"allow read: /workspace/big.txt | ok | ask edit: /workspace/big.txt (hello world => hello ACP) | allow | ok | finished", 16760},
	"gemini-01-hello":                    {"finished | finished", unknown},
	"gemini-02-bash-allowed":             {allowed, unknown},
	"gemini-03-bash-rejected":            {rejected, unknown},
	"gemini-04-edit-diff":                {"allow read: /workspace/greet.txt | ok | ask edit: /workspace/greet.txt (line one\nhello world\nline three\n => line one\nhello ACP\nline three\n) | allow | ok | ask edit: /workspace/new.txt ( => brand new\n) | allow | ok | finished", unknown},
	"gemini-06-cancel-during-permission": {made + "error | interrupted | finished", unknown},
	"gemini-07-kill-load":                {allowed + " | finished | finished", unknown},
	"gemini-07e-load-after-pause":        {"finished | finished | finished", unknown},
	"gemini-08c-api-401":                 {"failed: the agent has no valid login: invalid x-api-key (log in wh | finished", unknown},
	"gemini-09-no-credentials":           {"failed: the agent has no valid login: Gemini API key is missing or", unknown},
}

// capture is a transcript, as scripts for the stand-in and as what the operator did.
type capture struct {
	scripts []string
	sent    []gjson.Result
	// said is what the agent said outside any replay.
	said string
}

var (
	resumeOffer = regexp.MustCompile(`"resume": ?\{\},`)
	shortMark   = regexp.MustCompile(`\[shortened from \d+ characters\]`)
)

func readCapture(t *testing.T, path string) (c capture) {
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	var skipped, replaying string
	for line := range strings.Lines(string(data)) {
		message := gjson.Get(line, "msg")
		id, method, last := message.Get("id").Raw, message.Get("method").Str, len(c.scripts)-1
		switch toAgent := gjson.Get(line, "dir").Str == "to_agent"; {
		// The stand-in answers a change of mode by itself, and no runner asks for a session that it never made.
		case method == "session/set_mode", strings.HasPrefix(message.Get("params.sessionId").Str, "00000000"):
			skipped = id
		case !toAgent && method == "" && id == skipped:
		case method == "initialize":
			c.sent, c.scripts = append(c.sent, message), append(c.scripts, "<"+message.Raw+"\n")
		case toAgent:
			if method == "session/load" { // A runner would rather resume, so take that offer away.
				replaying, c.scripts[last] = id, resumeOffer.ReplaceAllString(c.scripts[last], "")
			}
			c.sent, c.scripts[last] = append(c.sent, message), c.scripts[last]+"<"+message.Raw+"\n"
		default:
			if method == "" && id == replaying {
				replaying = ""
			}
			if update := message.Get("params.update"); replaying == "" && update.Get("sessionUpdate").Str == "agent_message_chunk" {
				c.said += update.Get("content.text").Str
			}
			// The value that the capture cut gets its 12 MB back.
			raw := message.Raw
			if strings.Contains(raw, "from 12000012 characters") {
				raw = shortMark.ReplaceAllLiteralString(raw, strings.Repeat("x", 12_000_000))
			}
			// These two were steered, as an agent that we do not know would be.
			if strings.Contains(path, "claude-03b") || strings.Contains(path, "claude-03c") {
				raw = strings.Replace(raw, "@agentclientprotocol/claude-agent-acp", "steerable", 1)
			}
			c.scripts[last] += ">" + raw + "\n"
		}
	}
	if strings.Contains(path, "-kill-") {
		c.scripts[0] += "!kill\n"
	}
	return c
}

func TestEveryTranscriptGivesTheRightEventsAndState(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(t), "..", "shared", "acp", "*.jsonl"))
	if len(paths) == 0 {
		t.Skip("the transcripts of real agents are not beside this checkout, in ../shared/acp")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".jsonl")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := readCapture(t, path)
			r := scripted(t, 0, c.scripts...)
			reason := operate(t, r, c.sent)
			want := answers[name].story
			if strings.HasPrefix(name, "gemini") {
				want = strings.ReplaceAll(want, "ask bash:", "ask execute:") // It sends a title, and no command.
			}
			testkit.Equal(t, story(r), want)
			testkit.Equal(t, r.Summary().MayActUnasked, false)
			testkit.Equal(t, strings.Join(r.Texts(model.AgentMessage), ""), c.said)

			record, err := r.store.Get(t.Context(), r.ID)
			testkit.Must(t, err)
			if !record.CostKnown {
				record.Cost = unknown
			}
			testkit.Equal(t, record.Cost, answers[name].cost)
			uncapped := record.Cost == unknown && strings.Contains(story(r), "finished")
			testkit.Equal(t, strings.Contains(r.Last(model.RunnerNotice), "cannot be enforced"), uncapped)

			testkit.Equal(t, r.heard("result.outcome"), outcomes(c.sent))
			testkit.Equal(t, slices.Contains(r.heard("params.modeId"), "default"), strings.HasPrefix(name, "claude"))
			testkit.Contains(t, r.read("heard"), reason)
		})
	}
}

func outcomes(sent []gjson.Result) (want []string) {
	for _, message := range sent {
		if option := message.Get("result.outcome.optionId"); option.Exists() {
			want = append(want, `{"optionId":`+option.Raw+`,"outcome":"selected"}`)
		} else if message.Get("result.outcome").Exists() {
			want = append(want, `{"outcome":"cancelled"}`)
		}
	}
	return want
}

// operate does on the board what the capture's client did on the wire, and returns its reason for a denial.
func operate(t *testing.T, r rig, sent []gjson.Result) (reason string) {
	settle := func() model.Summary {
		return r.Until("it stops", func(s model.Summary) bool { return !s.State.Busy() })
	}
	ends := func() {
		testkit.Eventually(t, "the turn ends", func() bool { s, _ := r.store.Get(t.Context(), r.ID); return !s.TurnOpen && len(s.Inbox) == 0 })
	}
	for _, message := range sent {
		if message.Get("method").Str == "_session/steering" {
			reason = message.Get("params.prompt.0.text").Str
		}
	}
	for i, message := range sent {
		switch method, option := message.Get("method").Str, message.Get("result.outcome.optionId").Str; {
		case method == "initialize" && i > 0 && settle().State == model.NeedsAction:
			pid, _ := strconv.Atoi(r.read("pid"))
			testkit.Equal(t, pid > 1, true)
			testkit.Must(t, syscall.Kill(pid, syscall.SIGKILL))
		case method == "initialize" && i > 0:
			r.Post("/pause", nil)
			r.Pauses()
		case method == "session/prompt", method == "session/new" && i == len(sent)-1:
			ends()
			r.Send(wire.Message(cmp.Or(message.Get("params.prompt.0.text").Str, "Hello.")))
		case method == "session/cancel":
			r.Stops(model.NeedsAction)
			r.Send(wire.Interrupt())
		case option == "reject" || option == "cancel":
			r.Send(rt.Verdict(r.Stops(model.NeedsAction).Waiting[0].ID, model.Deny, reason))
		case option != "":
			r.Send(rt.Verdict(r.Stops(model.NeedsAction).Waiting[0].ID, model.Allow, ""))
		}
	}
	ends()
	return reason
}

func story(r rig) string {
	var reducer model.Session
	var told []string
	for _, e := range r.Events() {
		reducer.Apply(e)
		switch stop, _ := e.Stop(); {
		case e.Type == model.AgentToolUse:
			call := string(e.Permission) + " " + e.AsCall().String()
			if after := e.Field("input.new_string") + e.Field("input.content"); after != "" && len(after) < 100 && e.Permission == model.PermissionAsk {
				call += " (" + e.Field("input.old_string") + " => " + after + ")"
			}
			told = append(told, call)
		case e.Type == model.UserConfirmation:
			told = append(told, string(e.Verdict))
		case e.Type == model.AgentToolResult:
			switch e.Field("is_error") {
			case "true":
				told = append(told, "error")
			case "false":
				told = append(told, "ok")
			}
		case stop == model.StopRetriesExhausted:
			reason := reducer.Summary().Reason
			told = append(told, "failed: "+reason[:min(58, len(reason))])
		case e.Type == model.SessionIdle && stop != model.StopRequiresAction:
			told = append(told, string(reducer.Summary().State))
		}
	}
	return strings.Join(told, " | ")
}
