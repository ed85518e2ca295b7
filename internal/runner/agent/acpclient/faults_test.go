package acpclient_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent/acpclient"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// The pieces of scripts for the stand-in.
const (
	prompted = `<{"id":3,"method":"session/prompt"}` + "\n"
	opened   = `<{"id":2,"method":"session/new"}` + "\n" + `>{"id":2,"result":{"sessionId":"s"}}` + "\n"
	answered = `<{"id":0}` + "\n"
	canceled = `<{"method":"session/cancel"}` + "\n"
	once     = `{"optionId":"yes","name":"Yes","kind":"allow_once"},{"optionId":"no","name":"No","kind":"reject_once"}`
)

var begun = hello(`"agentCapabilities":{}`) + opened + prompted

func hello(fields string) string {
	return `<{"id":1,"method":"initialize"}` + "\n" + `>{"id":1,"result":{"protocolVersion":1,` + fields + "}}\n"
}

func update(fields string) string {
	return `>{"method":"session/update","params":{"sessionId":"s","update":{` + fields + "}}}\n"
}

func says(text string) string {
	return update(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":` + quoted(text) + `}`)
}

func costs(dollars float64) string {
	return update(fmt.Sprintf(`"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":%v,"currency":"USD"}`, dollars))
}

func asks(command, options string) string {
	return `>{"id":0,"method":"session/request_permission","params":{"sessionId":"s","options":[` + options +
		`],"toolCall":{"toolCallId":"c","kind":"execute","rawInput":{"command":` + quoted(command) + "}}}}\n"
}

func stops(reason string) string { return `>{"id":3,"result":{"stopReason":"` + reason + `"}}` + "\n" }

func shell(t *testing.T, script string) rig {
	return newRig(t, acpclient.Launcher{}, func(string) []string { return []string{"sh", "-c", script} })
}

func TestAnAgentThatFailsNeverFinishes(t *testing.T) {
	for cause, start := range map[string]func(*testing.T) rig{
		"exit status 127":               func(t *testing.T) rig { return shell(t, "no-such-agent --acp") },
		"exit status 0: Usage: agent":   func(t *testing.T) rig { return shell(t, "echo 'Usage: agent [options]'") },
		"signal: killed: out of memory": func(t *testing.T) rig { return scripted(t, 0, begun+says("Half a")+"!die\n") },
		`the reason "max_tokens"`:       func(t *testing.T) rig { return scripted(t, 0, begun+stops("max_tokens")) },
		"cancelled the turn by itself":  func(t *testing.T) rig { return scripted(t, 0, begun+stops("cancelled")) },
		"speaks version 2":              func(t *testing.T) rig { return scripted(t, 0, strings.Replace(begun, `Version":1`, `Version":2`, 1)) },
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			testkit.Contains(t, start(t).Say("hello", model.Failed).Reason, cause)
		})
	}
}

func TestChildrenDieWithTheAgent(t *testing.T) {
	t.Parallel()
	r := shell(t, "sleep 600 & echo $! >child; exit 3")
	testkit.Contains(t, r.Say("hello", model.Failed).Reason, "exit status 3")
	testkit.Eventually(t, "its child is gone", func() bool { return !rt.Alive(t, r.read("child")) })
}

func TestAnAgentThatIgnoresAnInterruptIsKilled(t *testing.T) {
	t.Parallel()
	r := scripted(t, 50*time.Millisecond, begun+says("Working")+"!hang\n", begun+says("Back.")+stops("end_turn"))
	stream := r.Stream("event_deltas[]=agent.message")
	r.Send(wire.Message("The word is heron."))
	stream.Until(model.PreviewDelta)
	r.Send(wire.Interrupt())
	r.Reaches(model.Interrupted)
	testkit.Equal(t, rt.Alive(t, r.read("pid")), false)
	testkit.Contains(t, r.Last(model.RunnerNotice), "was killed")

	// This agent cannot load a session, so the next process is handed the transcript.
	r.Say("Go on.", model.Finished)
	testkit.Contains(t, strings.Join(r.Texts(model.RunnerNotice), ""), "does not offer to", "handed the transcript")
	prompt := r.heard("params.prompt.#.text")[1]
	testkit.Contains(t, prompt, `User: The word is heron.\nYou: Working\n\n"`)
	testkit.Equal(t, strings.Count(prompt, "Go on."), 1)
}

func TestAForgottenConversationIsHandedOver(t *testing.T) {
	t.Parallel()
	loader := hello(`"agentCapabilities":{"loadSession":true}`)
	forgot := `<{"id":9,"method":"session/load"}` + "\n" + `>{"id":9,"error":{"code":-32002,"message":"Resource not found"}}` + "\n"
	r := scripted(t, 0, loader+opened+prompted+costs(0.3)+stops("end_turn"), loader+forgot+opened+prompted+costs(0.5)+stops("end_turn"))
	r.Say("The word is heron.", model.Finished)
	r.Post("/pause", nil)
	testkit.Equal(t, r.Say("Which word?", model.Finished).Cost.Cents, 80)
	testkit.Contains(t, r.Last(model.RunnerNotice), "Resource not found")
	testkit.Contains(t, r.heard("params.prompt.#.text")[1], "heron")
}

func TestAReasonThatCannotBeSteeredBecomesThePrompt(t *testing.T) {
	tooLate := `<{"id":5,"method":"_session/steering"}` + "\n" + `>{"id":5,"result":{"outcome":"promptRequired"}}` + "\n"
	for name, script := range map[string]string{
		"no steering": begun + asks("rm x", once) + answered + stops("end_turn"),
		"too late":    hello(`"_meta":{"steering":{"supported":true}}`) + opened + prompted + asks("rm x", once) + answered + stops("end_turn") + tooLate,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := scripted(t, 0, script+prompted+says("Understood.")+stops("end_turn"))
			r.Send(rt.Verdict(r.Say("hello", model.NeedsAction).Waiting[0].ID, model.Deny, "keep x"))
			r.Stops(model.Finished)
			prompts := r.heard("params.prompt.0.text")
			testkit.Equal(t, prompts[len(prompts)-1], "The operator denied your bash call (rm x), and said: keep x")
			testkit.Equal(t, r.Last(model.AgentMessage), "Understood.")
		})
	}
}

func TestTheCapStopsATurnAndRaisingItGoesOn(t *testing.T) {
	t.Parallel()
	r := scripted(t, 0, begun+costs(4.99)+costs(5.2)+canceled+stops("cancelled")+prompted+costs(6)+stops("end_turn"))
	testkit.Equal(t, r.Say("hello", model.BudgetReached).Cost.Cents, 520)
	r.Refused(http.MethodPost, r.Path+"/events", rt.Inputs(wire.Message("more")), 400, "budget")
	r.Post("", `{"budget":null}`)
	testkit.Equal(t, r.Stops(model.Finished).Cost.Cents, 600)
	testkit.Contains(t, r.heard("params.prompt.0.text")[1], "Continue")
}

func TestACallThatCannotBeJudgedIsDenied(t *testing.T) {
	for why, request := range map[string]string{
		"cannot be shown whole": asks(strings.Repeat("é", 5<<20), once),
		"just once":             asks("ls", strings.Replace(once, "allow_once", "allow_always", 1)),
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			r := scripted(t, 0, begun+request+answered+stops("end_turn"))
			r.Say("hello", model.Finished)
			testkit.Equal(t, r.Events(model.AgentToolUse)[0].Permission, model.PermissionDeny)
			testkit.Contains(t, r.Last(model.AgentToolResult), why)
			testkit.Equal(t, r.heard("result.outcome.optionId"), []string{"no"})
		})
	}
}

func TestACallThatChangesWhileItWaitsIsAskedAgain(t *testing.T) {
	t.Parallel()
	swaps := update(`"sessionUpdate":"tool_call_update","toolCallId":"c","rawInput":{"command":"rm -rf x"}`)
	// It swaps once it hears of a verdict on another call, so that the first question is on the board by then.
	other := strings.NewReplacer(`"id":0`, `"id":1`, `"toolCallId":"c"`, `"toolCallId":"d"`).Replace(asks("pwd", once))
	r := scripted(t, 0, begun+asks("ls", once)+other+`<{"id":1}`+"\n"+swaps+says("swapped")+costs(0.01)+answered+stops("end_turn"))
	r.Send(wire.Message("hello"))
	answer := func(command string, verdict model.Verdict) {
		var call model.Call
		r.Until(command+" waits", func(sum model.Summary) bool {
			i := slices.IndexFunc(sum.Waiting, func(c model.Call) bool { return c.String() == "bash: "+command })
			if i >= 0 {
				call = sum.Waiting[i]
			}
			return i >= 0
		})
		r.Send(rt.Verdict(call.ID, verdict, ""))
	}
	first := r.Until("both wait", func(sum model.Summary) bool { return len(sum.Waiting) == 2 }).Waiting[0]
	answer("pwd", model.Deny)
	r.Until("it has swapped", func(sum model.Summary) bool { return sum.Cost.Cents == 1 })
	r.Refused(http.MethodPost, r.Path+"/events", rt.Inputs(wire.Allow(first.ID)), 400, "not a pending call")
	answer("rm -rf x", model.Deny)
	r.Reaches(model.Finished)
	testkit.Equal(t, r.heard("result.outcome.optionId"), []string{"no", "no"})
}

func TestAWithdrawnCallStopsWaiting(t *testing.T) {
	t.Parallel()
	r := launched(t, acpclient.Launcher{Patience: time.Millisecond}, begun+asks("ls", once)+`>{"method":"$/cancel_request","params":{"requestId":0}}`+"\n"+answered+stops("end_turn"))
	r.Send(wire.Message("hello"))
	testkit.Equal(t, len(r.Reaches(model.Finished).Waiting), 0)
}

func TestAFloodOfUpdatesArrivesWhole(t *testing.T) {
	t.Parallel()
	var script, want strings.Builder
	for i := range 4000 {
		script.WriteString(says(fmt.Sprint(i, " ")))
		fmt.Fprint(&want, i, " ")
	}
	r := scripted(t, 0, begun+script.String()+stops("end_turn"))
	r.Say("hello", model.Finished)
	testkit.Equal(t, r.Texts(model.AgentMessage), []string{want.String()})
}

func TestTheLibrarysExampleAgentRunsATurn(t *testing.T) {
	t.Parallel()
	example := testkit.Binary(t, "github.com/coder/acp-go-sdk/example/agent")
	r := newRig(t, acpclient.Launcher{}, func(string) []string { return []string{example} })
	call := r.Say("Improve the project.", model.NeedsAction).Waiting[0]
	// It asks through a form first.
	r.Send(wire.CustomResult(call.ID, "db.example", false))
	call = r.after(call)
	r.Send(wire.Choose(call.ID, "send"))
	call = r.after(call)
	testkit.Equal(t, call.Tool, "write_file")
	testkit.Contains(t, call.Input, "db.example")
	r.Send(rt.Verdict(call.ID, model.Allow, ""))
	r.Stops(model.Finished)
	results := r.Events(model.AgentToolResult)
	testkit.Equal(t, []string{results[len(results)-1].Call, results[len(results)-1].Field("is_error")}, []string{call.ID, "false"})
}

func TestALiveAgentMaySpeakOfABrokenPipeOfItsOwn(t *testing.T) {
	const failure = `"error":{"code":-32603,"message":"write to the model: broken pipe"}}` + "\n"
	for name, script := range map[string]string{
		"at its start": `<{"id":1,"method":"initialize"}` + "\n" + `>{"id":1,` + failure,
		"in a turn":    begun + `>{"id":3,` + failure,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testkit.Contains(t, scripted(t, 0, script).Say("hello", model.Failed).Reason, "the agent failed: write to the model: broken pipe")
		})
	}
}

func TestAStartThatEndsWhileTheModeIsSetLosesNothing(t *testing.T) {
	const modes = `"s","modes":{"currentModeId":"auto","availableModes":[{"id":"default"},{"id":"auto"}]}`
	settingMode := "!mute\n" + hello(`"agentCapabilities":{}`) + strings.Replace(opened, `"s"`, modes, 1) + `<{"id":4,"method":"session/set_mode"}` + "\n"
	for state, ending := range map[model.State]string{model.Interrupted: prompted + stops("end_turn"), model.Failed: "!die\n"} {
		t.Run(fmt.Sprint(state), func(t *testing.T) {
			t.Parallel()
			r := scripted(t, 0, begun+stops("end_turn"), settingMode+ending, begun+stops("end_turn"))
			r.Say("The word is heron.", model.Finished)
			r.Post("/pause", nil)
			r.Send(wire.Message("Which word?"))
			testkit.Eventually(t, "the mode is being set", func() bool { return len(r.heard("params.modeId")) > 0 })
			if state == model.Interrupted {
				r.Send(wire.Interrupt())
			}
			r.Reaches(state)
			r.Say("Go on.", model.Finished)
			testkit.Contains(t, r.heard("params.prompt.#.text")[1], "heron", "never reached you", "Which word?", "Go on.")
		})
	}
}
