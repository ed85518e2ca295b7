package acpclient_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent/acpclient"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func announces(fields string) string {
	return update(`"sessionUpdate":"tool_call","toolCallId":"c",` + fields)
}

func changes(fields string) string {
	return update(`"sessionUpdate":"tool_call_update","toolCallId":"c",` + fields)
}

func requests(fields string) string {
	return `>{"id":0,"method":"session/request_permission","params":{"options":[` + once + `],"toolCall":{"toolCallId":"c",` + fields + "}}}\n"
}

func calls(id int, method, params string) string {
	return fmt.Sprintf(`>{"id":%d,"method":%q,"params":%s}`+"\n"+`<{"id":%[1]d}`+"\n", id, method, params)
}

func text(words string) string {
	return `"content":[{"type":"content","content":{"type":"text","text":` + quoted(words) + `}}]`
}

func TestTheOperatorSeesWhatTheAgentSaidOfACall(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script, want string
		// rule is what a rule that is drafted from the call does with it.
		rule bool
	}{
		"arguments streamed as content": {
			announces(`"title":"Bash","kind":"execute","status":"in_progress",`+text(`{"command":"git`)) + changes(text(`{"command":"git status"}`)) + requests(`"title":"Bash",`+text("May I?")),
			`execute {"title":"Bash","description":"{\"command\":\"git status\"}\nMay I?"}`, false,
		},
		"an empty input after a full one": {
			announces(`"kind":"execute","rawInput":{"command":"make"}`) + requests(`"rawInput":{}`), `bash {"command":"make"}`, true,
		},
		"two inputs": {
			announces(`"kind":"execute","rawInput":{"command":"rm x"}`) + requests(`"rawInput":{"command":"ls"}`),
			`bash {"command":"ls","earlier_input":{"command":"rm x"}}`, true,
		},
		"a title that differs": {
			requests(`"kind":"execute","title":"List files","rawInput":{"command":"ls"}`), `bash {"command":"ls","agent_says":{"title":"List files"}}`, true,
		},
		"a diff that differs": {
			requests(`"kind":"edit","rawInput":{"file_path":"a","new_string":"1"},"content":[{"type":"diff","path":"b","newText":"2"}]`),
			`edit {"file_path":"a","new_string":"1","more_edits":[{"file_path":"b","old_string":"","new_string":"2"}]}`, true,
		},
		"two inputs that agree": {
			announces(`"kind":"execute","rawInput":{"command":"ls","cwd":"."}`) + requests(`"rawInput":{"command":"ls"}`), `bash {"command":"ls","cwd":"."}`, true,
		},
		"a terminal": {requests(`"kind":"execute","rawInput":{"command":"ls"},"content":[{"type":"terminal","terminalId":"t"}]`), `bash {"command":"ls"}`, true},
		"a deletion": {
			requests(`"kind":"edit","content":[{"type":"diff","path":"a","oldText":"x","newText":"","_meta":{"kind":"delete"}}]`),
			`delete {"file_path":"a","deleted":true,"old_string":"x","new_string":""}`, true,
		},
		"a patch": {
			requests(`"name":"apply_patch","rawInput":"*** Begin Patch\n*** Update File: a\n@@\n-1\n+2\n*** Delete File: b\n*** End Patch"`),
			`edit {"file_path":"a","old_string":"1\n","new_string":"2\n","more_edits":[{"file_path":"b","deleted":true,"old_string":"","new_string":""}]}`, true,
		},
		"a command named cmd":    {requests(`"kind":"execute","rawInput":{"cmd":"ls"}`), `bash {"command":"ls"}`, true},
		"a command that is none": {requests(`"name":"editor","rawInput":{"command":"view"}`), `editor {"command":"view"}`, true},
		"an edit of kind execute": {
			requests(`"kind":"execute","rawInput":{"path":"a","edits":[]}`), `edit {"path":"a","edits":[]}`, true,
		},
		"the arguments beside a vague input": {
			requests(`"kind":"other","rawInput":{"step":1},` + text("rm x")), `other {"step":1,"agent_text":"rm x"}`, true,
		},
		"a field with the name that rules pass over": {
			requests(`"kind":"execute","rawInput":{"command":"ls","agent_says":"rm x"}`), `bash {"command":"ls","agent_says_":"rm x"}`, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := scripted(t, 0, begun+c.script+answered+stops("end_turn"))
			row := &model.Row{Summary: r.Say("hello", model.NeedsAction)}
			call := row.Waiting[0]
			testkit.Equal(t, call.Tool+" "+call.Input, c.want)
			testkit.Equal(t, len(r.Events(model.AgentToolUse)), 1)
			_, err := rules.Draft(row, call, model.Allow, time.Now())
			testkit.Equal(t, err == nil, c.rule)
		})
	}
}

// replay turns an agent's captured output, up to the end of its first turn, into a script.
func replay(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join(testkit.Root(t), "..", "shared", "cases", name))
	if err != nil {
		t.Skip("the captured traffic is not beside this checkout, in ../shared/cases")
	}
	lines := strings.SplitAfter(string(data), "\n")
	script := `<{"id":1,"method":"initialize"}` + "\n>" + lines[0] + `<{"id":2,"method":"session/new"}` + "\n>" + lines[1] + prompted
	for _, line := range lines[2:] {
		switch message := gjson.Parse(line); {
		case message.Get("result.stopReason").Exists():
			return script + stops("end_turn")
		case message.Get("id").Exists():
			script += ">" + line + `<{"id":` + message.Get("id").Raw + "}\n"
		default:
			script += ">" + line
		}
	}
	t.Fatal("the capture has no end of a turn")
	return ""
}

func TestCoddysCallsAreEachLoggedOnce(t *testing.T) {
	t.Parallel()
	r := scripted(t, 0, replay(t, "coddy-asks.jsonl"))
	r.Send(wire.Message("hello"))
	for _, command := range []string{"cat calc.py; pwd", "rm README.md"} {
		sum := r.Until(command+" waits", func(sum model.Summary) bool {
			return len(sum.Waiting) == 1 && strings.Contains(sum.Waiting[0].Input, command)
		})
		testkit.Equal(t, sum.MayActUnasked, false)
		r.Send(wire.Deny(sum.Waiting[0].ID, ""))
	}
	r.Reaches(model.Finished)
	testkit.Equal(t, story(r), "ask run_command: Run: run_command\nrun_command | deny | error | ask run_command: Run: run_command\nrun_command | deny | error | finished")
}

func TestCoddyIsPutInItsAskingModeAndItsPlanShows(t *testing.T) {
	t.Parallel()
	r := scripted(t, 0, replay(t, "coddy-unasked.jsonl"))
	sum := r.Say("hello", model.Finished)
	testkit.Equal(t, r.heard("params.configId"), []string{"permission_mode"})
	testkit.Equal(t, r.heard("params.value"), []string{"ask"})
	testkit.Equal(t, sum.Plan[1], model.Step{Text: "Fix add", Status: model.StepPending})
	testkit.Equal(t, len(r.Events(model.AgentToolUse)), 3)
	testkit.Contains(t, r.Events(model.AgentToolUse)[2].Input(), "git commit -qam fix-add")
	testkit.Equal(t, r.Last(model.AgentToolResult), "(no output)")
}

func TestSeveralWaysToAllowAreAQuestion(t *testing.T) {
	t.Parallel()
	options := `{"optionId":"all","name":"Always","kind":"allow_always"},{"optionId":"pg","name":"PostgreSQL","kind":"allow_once"},` + once
	r := scripted(t, 0, begun+asks("migrate", options)+answered+stops("end_turn"))
	row := &model.Row{Summary: r.Say("hello", model.NeedsAction)}
	call := row.Waiting[0]
	testkit.Equal(t, call.Question.Options, []model.Option{{ID: "pg", Name: "PostgreSQL"}, {ID: "yes", Name: "Yes"}})
	for _, verdict := range []model.Verdict{model.Allow, model.Deny} {
		_, answers := rules.Compile(rules.Rule{Verdict: verdict, Tool: "bash", Command: "migrate"}).Decide(row, call, time.Now())
		testkit.Equal(t, answers, false)
	}
	for _, wrong := range []wire.Input{wire.Allow(call.ID), wire.Choose(call.ID, "all"), wire.Choose(call.ID, "no")} {
		r.Refused(http.MethodPost, r.Path+"/events", rt.Inputs(wrong), 400, `"pg" "yes"`)
	}
	r.Send(wire.Choose(call.ID, "yes"))
	r.Reaches(model.Finished)
	testkit.Equal(t, r.heard("result.outcome.optionId"), []string{"yes"})
}

func TestAFormIsAskedFieldByField(t *testing.T) {
	t.Parallel()
	const form = `{"mode":"form","message":"How shall I deploy?","requestedSchema":{"required":["region","count","notify"],"properties":{
		"region":{"type":"string","default":"eu","oneOf":[{"const":"eu","title":"Europe"},{"const":"us","title":"America"}]},
		"other":{"type":"string"}, "count":{"type":"integer"}, "notify":{"type":"boolean"},
		"parts":{"type":"array","items":{"enum":["api","web"]}}, "size":{"type":"string","enum":["s","m"]}}}}`
	elicits := calls(0, "elicitation/create", gjson.Get(form, "@ugly").Raw)
	r := scripted(t, 0, begun+elicits+elicits+elicits+canceled+stops("cancelled"))
	r.Send(wire.Message("deploy"))
	last := ""
	next := func(field string) model.Call {
		sum := r.Until(field+" is asked", func(sum model.Summary) bool { return len(sum.Waiting) == 1 && sum.Waiting[0].ID != last })
		last = sum.Waiting[0].ID
		testkit.Equal(t, sum.Reason, "question: How shall I deploy?")
		testkit.Equal(t, len(inbox.Items(nil, &model.Row{Summary: sum}, sum.LastEvent, 0)), 1) // No program is waited for first.
		testkit.Equal(t, gjson.Get(sum.Waiting[0].Input, "field").Str, field)
		return sum.Waiting[0]
	}
	region := next("region")
	testkit.Equal(t, region.String(), "question: How shall I deploy?")
	testkit.Equal(t, region.Question.Options[1], model.Option{ID: "us", Name: "America"})
	r.Send(wire.Choose(region.ID, "us"))
	r.Send(wire.CustomResult(next("count").ID, "a few", false))
	r.Send(wire.CustomResult(next("count").ID, "3", false))
	r.Send(wire.Choose(next("notify").ID, "no"))
	r.Send(wire.Choose(next("parts: include api?").ID, "no"))
	r.Send(wire.Choose(next("parts: include web?").ID, "yes"))
	r.Send(wire.Choose(next("size").ID, "(skip)"))
	review := next("")
	testkit.Contains(t, review.Input, `["region: us","count: 3","notify: false","parts: [\"web\"]"]`)
	r.Send(wire.Choose(review.ID, "send"))
	r.Send(wire.Deny(next("region").ID, ""))
	next("region")
	r.Send(wire.Interrupt())
	r.Reaches(model.Interrupted)
	// A session that waited shows as interrupted at once, before its agent has been told.
	testkit.Eventually(t, "the agent has had three answers", func() bool { return len(r.heard("result")) >= 3 })
	testkit.Equal(t, r.heard("result"), []string{
		`{"action":"accept","content":{"count":3,"notify":false,"parts":["web"],"region":"us"}}`, `{"action":"decline"}`, `{"action":"cancel"}`,
	})
}

func TestNoFormIsAcceptedUnasked(t *testing.T) {
	t.Parallel()
	for form, want := range map[string]string{
		`"mode":"url","url":"http://127.0.0.1:1/login"`:                            `{"action":"accept"}`,
		`"requestedSchema":{"properties":{"a":{"type":"array"}}}`:                  `{"action":"accept","content":{"a":[]}}`,
		`"requestedSchema":{"properties":{"a":{"type":"string","enum":["","b"]}}}`: `{"action":"accept","content":{"a":""}}`,
	} {
		r := scripted(t, 0, begun+calls(0, "elicitation/create", `{"message":"Go on?",`+form+"}")+stops("end_turn"))
		call := r.Say("hello", model.NeedsAction).Waiting[0]
		r.Refused(http.MethodPost, r.Path+"/events", rt.Inputs(wire.Allow(call.ID)), 400, "is a question")
		r.Send(wire.Choose(call.ID, call.Question.Options[0].ID))
		r.Reaches(model.Finished)
		testkit.Equal(t, r.heard("result"), []string{want})
	}
}

func TestAnAgentIsFollowedAfterItsTurnEnds(t *testing.T) {
	t.Parallel()
	work := asks("make", once) + answered + changes(`"status":"completed"`) + says("Built.")
	for name, script := range map[string]string{
		"it asks just before": strings.Replace(work, answered, stops("end_turn")+answered, 1),
		"it asks just after":  stops("end_turn") + work,
		"it announced before": announces(`"kind":"execute","rawInput":{"command":"make"}`) + stops("end_turn") + "!await\n" +
			strings.Replace(work, `{"command":"make"}`, "{}", 1),
		"it asks much later": stops("end_turn") + "!await\n" + work,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := launched(t, acpclient.Launcher{Patience: 50 * time.Millisecond}, begun+costs(0.01)+script)
			r.Send(wire.Message("hello"))
			if strings.Contains(script, "!await") {
				r.Reaches(model.Finished)
				r.release()
			}
			call := r.Reaches(model.NeedsAction).Waiting[0]
			testkit.Equal(t, call.String(), "bash: make")
			r.Send(wire.Allow(call.ID))
			sum := r.Until("it is done", func(sum model.Summary) bool {
				return sum.State == model.Finished && r.Last(model.AgentMessage) == "Built."
			})
			testkit.Equal(t, len(sum.Warnings), 0)
			testkit.Equal(t, r.heard("result.outcome.optionId"), []string{"yes"})
		})
	}
}

func TestALateCallCanBeInterruptedAndNeverLooksFinished(t *testing.T) {
	t.Parallel()
	late := announces(`"kind":"execute","status":"in_progress","rawInput":{"command":"make"}`)
	r := launched(t, acpclient.Launcher{Patience: time.Millisecond}, begun+stops("end_turn")+"!await\n"+late+canceled+prompted+stops("end_turn"))
	r.Say("hello", model.Finished)
	r.release()
	testkit.Equal(t, r.Reaches(model.Running).Reason, "bash: make")
	r.Send(wire.Interrupt())
	r.Reaches(model.Interrupted)
	r.Say("again", model.Finished)
}

func TestTextAfterTheReplyIsStoredAtOnce(t *testing.T) {
	t.Parallel()
	r := scripted(t, 0, begun+stops("end_turn")+"!await\n"+says("One more thing."))
	r.Say("hello", model.Finished)
	r.release()
	testkit.Eventually(t, "the text is stored", func() bool { return r.Last(model.AgentMessage) == "One more thing." })
}

func TestACallThatStaysPendingIsOnTheRowAndStillOneCall(t *testing.T) {
	t.Parallel()
	pending := announces(`"kind":"execute","status":"pending","rawInput":{"cmd":"sleep 600"}`)
	r := launched(t, acpclient.Launcher{Patience: time.Millisecond}, begun+pending+"!await\n"+requests(`"status":"pending"`)+answered+stops("cancelled"))
	r.Send(wire.Message("hello"))
	r.Until("the row names it", func(sum model.Summary) bool { return sum.Reason == "announced bash: sleep 600" })
	r.release()
	r.Reaches(model.NeedsAction)
	testkit.Equal(t, story(r), "ask bash: sleep 600")
}

func TestPlanTitleAndContextComeThrough(t *testing.T) {
	t.Parallel()
	uses := func(used int) string {
		return update(fmt.Sprintf(`"sessionUpdate":"usage_update","used":%d,"size":1000`, used))
	}
	script := begun + update(`"sessionUpdate":"session_info_update","title":"Cart race"`) + says("On ") + uses(420) + uses(421) + says("it.") +
		update(`"sessionUpdate":"plan","entries":[{"content":"Read","status":"completed"},{"content":"Fix","status":"in_progress"}]`) + canceled
	for given, want := range map[string]string{"": "Cart race", "Fix the…": "Cart race", "Ticket 7": "Ticket 7"} {
		r := scripted(t, 0, script+stops("cancelled"))
		r.Session = r.Client.Session(r.Do(http.MethodPost, "/v1/sessions", wire.CreateRequest{Title: given}).Get("id").Str)
		r.Send(wire.Message("Fix the flaky test"))
		sum := r.Until("it has a plan", func(sum model.Summary) bool { return len(sum.Plan) == 2 })
		testkit.Equal(t, sum.Reason, "step 2 of 2: Fix")
		testkit.Equal(t, sum.Title, want)
		testkit.Equal(t, sum.Context, model.ContextUse{Used: 420, Size: 1000})
		testkit.Equal(t, r.Texts(model.AgentMessage), []string{"On it."})
	}
}

func TestSettingsAreAppliedOrNamedInTheError(t *testing.T) {
	t.Parallel()
	const modes = `"modes":{"currentModeId":"auto","availableModes":[{"id":"read-only"},{"id":"auto"}]}`
	const options = `"configOptions":[{"id":"model","category":"model","currentValue":"small","options":[{"group":"g","options":[{"value":"default"},{"value":"big"}]}]},` +
		`{"id":"fast","type":"boolean","currentValue":false}]`
	greeting := hello(`"authMethods":[{"id":"api-key"},{"id":"browser"}]`)
	offers := func(fields string) string {
		return greeting + strings.Replace(opened, `"s"`, `"s",`+fields, 1) + prompted
	}
	refuses := greeting + `<{"id":2,"method":"session/new"}` + "\n" + `>{"id":2,"error":{"code":-32000,"message":"Authentication required"}}` + "\n"
	server := acpclient.MCPServer{Name: "docs", Command: "docs-server", Env: map[string]string{"A": "1"}}
	for name, c := range map[string]struct {
		settings      acpclient.Settings
		script        string
		unasked       bool
		sent, failure string
	}{
		"no modes":        {script: offers(options), unasked: true},
		"a chosen mode":   {settings: acpclient.Settings{Mode: "read-only"}, script: offers(modes), sent: `"modeId":"read-only"`},
		"a chosen bypass": {settings: acpclient.Settings{Mode: "auto"}, script: offers(modes), unasked: true},
		"a mode as an option": {
			settings: acpclient.Settings{Mode: "careful"}, sent: `"configId":"m","value":"careful"`,
			script: offers(`"configOptions":[{"id":"m","category":"mode","currentValue":"free","options":[{"value":"free"},{"value":"careful"}]}]`),
		},
		"a model":  {settings: acpclient.Settings{Options: map[string]string{"model": "big"}}, script: offers(options), unasked: true, sent: `"configId":"model","value":"big"`},
		"a switch": {settings: acpclient.Settings{Options: map[string]string{"fast": "true"}}, script: offers(options), unasked: true, sent: `"type":"boolean","value":true`},
		"a login":  {settings: acpclient.Settings{Auth: "api-key"}, script: offers(options), unasked: true, sent: `"methodId":"api-key"`},
		"a tool server": {
			settings: acpclient.Settings{MCPServers: []acpclient.MCPServer{server}}, script: offers(options), unasked: true, sent: `"command":"docs-server"`,
		},
		"no login":      {script: refuses, failure: "as its auth under agents: api-key, browser"},
		"a wrong login": {settings: acpclient.Settings{Auth: "key"}, script: refuses, failure: "it offers api-key, browser"},
		"a wrong mode":  {settings: acpclient.Settings{Mode: "safe"}, script: offers(modes), failure: `no mode "safe": it offers read-only, auto`},
		"a wrong model": {settings: acpclient.Settings{Options: map[string]string{"model": "huge"}}, script: offers(options), failure: "it offers default, big"},
		"a remote server": {
			settings: acpclient.Settings{MCPServers: []acpclient.MCPServer{{Name: "web", URL: "http://127.0.0.1:1"}}}, script: offers(options), failure: "web by its URL",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := launched(t, acpclient.Launcher{Settings: c.settings}, c.script+stops("end_turn"))
			if c.failure != "" {
				testkit.Contains(t, r.Say("hello", model.Failed).Reason, c.failure)
				return
			}
			testkit.Equal(t, r.Say("hello", model.Finished).MayActUnasked, c.unasked)
			testkit.Contains(t, r.read("heard"), c.sent)
		})
	}
}

func TestOnlyTheTextFieldRightAfterAChoiceIsLeftOut(t *testing.T) {
	t.Parallel()
	const form = `{"message":"Deploy?","requestedSchema":{"required":["region","size","count"],"properties":{
		"region":{"enum":["eu"]}, "other":{"type":"string"}, "note":{"type":"string"},
		"size":{"enum":["s"]}, "count":{"type":"integer"}, "ticket":{"type":"string"}}}}`
	r := scripted(t, 0, begun+calls(0, "elicitation/create", gjson.Get(form, "@ugly").Raw)+stops("end_turn"))
	r.Send(wire.Message("deploy"))
	last := ""
	next := func(field string) string {
		call := r.Until(field+" is asked", func(sum model.Summary) bool { return len(sum.Waiting) == 1 && sum.Waiting[0].ID != last }).Waiting[0]
		if asked := gjson.Get(call.Input, "field").Str; asked != field {
			t.Fatalf("%s is asked, want %s", asked, field)
		}
		last = call.ID
		return call.ID
	}
	r.Send(wire.Choose(next("region"), "eu"))
	r.Send(wire.CustomResult(next("note"), "slowly", false))
	r.Send(wire.Choose(next("size"), "s"))
	r.Send(wire.CustomResult(next("count"), "3", false))
	r.Send(wire.CustomResult(next("ticket"), "OPS-1", false))
	r.Send(wire.Choose(next(""), "send"))
	r.Reaches(model.Finished)
	testkit.Equal(t, r.heard("result.content"), []string{`{"count":3,"note":"slowly","region":"eu","size":"s","ticket":"OPS-1"}`})
}
