package main

import (
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestAnOutsidePlugHasTheSamePowers(t *testing.T) {
	p := project(t, "version: 1\nsetup:\n  - {use: blaise:mine, with: {size: 2}}"+loggingHooks)
	p.Script("blaise-plug-mine", `
cat >>requests; echo "doing $1" >&2; mkdir -p inner
[ "$1" != start ] || printf '{"dir":"%s/inner","env":{"A":"1"},"wrap":["env","B=2"],"detail":"box 7","state":{"box":7}}' "$PWD"`)
	s := p.Listen("--agent", `echo "$A$B" >seen; exec blaise-agent scripted-agent`).New(0)
	testkit.Equal(t, s.Say("hello", model.Finished).Environment.Plugs[0], model.Plug{Name: "blaise:mine", Detail: "box 7"})
	testkit.Equal(t, s.Texts(model.RunnerHook)[0], "doing start\n")
	s.Post("/archive", nil)
	testkit.Equal(t, p.Read("inner/seen")+p.Read("inner/lifecycle.log"), "12\nstart\npause false\nteardown closed\n")
	testkit.Equal(t, strings.ReplaceAll(p.Read("requests"), s.ID, "ID"), `{"version":1,"hook":"start","session_id":"ID","with":{"size":2},"state":null}
{"version":1,"hook":"pause","session_id":"ID","may_resume":false,"with":{"size":2},"state":{"box":7}}
{"version":1,"hook":"teardown","session_id":"ID","end_reason":"closed","with":{"size":2},"state":{"box":7}}
`)
}

func TestASecretInAPlugsAnswerIsMasked(t *testing.T) {
	p := project(t, "version: 1\nenv: [SECRET]\nsetup: [{use: blaise:mine}]")
	p.Env = append(p.Env, "SECRET=top\"hidden\nsecond line")
	for field, state := range map[string]model.State{"detail": model.Finished, "dir": model.Failed} {
		p.Script("blaise-plug-mine", `printf %s '{"`+field+`": "top\"hidden\nsecond line"}'`)
		s := p.Listen("--state", t.TempDir()).New(0)
		s.Say("hello", state)
		testkit.Contains(t, s.Log(), "[secret]")
		testkit.Equal(t, strings.Contains(s.Log(), "hidden"), false)
	}
}
