package model

import (
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Object is what a session object says. It has no stop reason: only events
// tell done from waiting.
type Object struct {
	ID        string
	Title     string
	AgentID   string
	AgentName string
	Status    SessionStatus
	Archived  bool
	Created   time.Time
	Updated   time.Time
	Cost      Amount
	Cap       Cap
	// AsyncTools is set where the session takes a message while its calls wait.
	AsyncTools bool
	// Runner is set where our runner serves the session, and Scripted where
	// its agent is a script and no model.
	Runner      bool
	Scripted    bool
	Environment Environment
	// Version differs whenever the object shows any sign of new activity.
	Version uint64
}

// EnvironmentState is the state of a session's environment on our runner.
type EnvironmentState string

// An environment that never started has the empty state.
const (
	EnvironmentActive EnvironmentState = "active"
	EnvironmentPaused EnvironmentState = "paused"
	EnvironmentEnded  EnvironmentState = "ended"
)

// Environment is where our runner runs a session's agent.
type Environment struct {
	State EnvironmentState `json:"state"`
	Plugs []Plug           `json:"plugs"`
	// IdlePolicy is pause, end or keep. It acts IdleSeconds after the last event.
	IdlePolicy  string  `json:"idle_policy"`
	IdleSeconds float64 `json:"idle_seconds"`
}

// Plug is one step of an environment. Detail names what it holds, such as a container.
type Plug struct {
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
}

// DecodeObject reads a session object.
func DecodeObject(raw []byte) (Object, error) {
	var o Object
	var signs strings.Builder
	err := scanObject(raw, func(key, value []byte) {
		field := func() gjson.Result { return gjson.ParseBytes(value) }
		switch string(key) {
		case "id":
			o.ID = field().Str
		case "title":
			o.Title = field().Str
		case "agent":
			agent := field()
			o.AgentID, o.AgentName = agent.Get("id").Str, agent.Get("name").Str
			return
		case "status":
			o.Status = SessionStatus(field().Str)
		case "archived_at":
			o.Archived = field().Str != ""
		case "created_at":
			o.Created = field().Time()
		case "updated_at":
			o.Updated = field().Time()
		case "usage":
			o.Cost = readMoney(field().Get("list_cost"))
		case "budget":
			o.Cap = readCap(field())
		case "async_tools":
			o.AsyncTools = field().Get("type").Str == "enabled"
			return
		case "stats":
			// Its duration grows while nothing happens, so that is no sign.
			signs.WriteString(field().Get("active_seconds").Raw)
			return
		case "blaise":
			ours := field()
			o.Runner, o.Scripted = ours.IsObject(), ours.Get("scripted").Bool()
			o.Environment = readEnvironment(ours.Get("environment"))
		default:
			return
		}
		signs.Write(value)
	})
	if err == nil && o.ID == "" {
		err = errors.New("the session object has no id")
	}
	o.Version = hash(saltEvent, signs.String())
	return o, err
}

func readEnvironment(v gjson.Result) Environment {
	env := Environment{
		State:       EnvironmentState(v.Get("state").Str),
		IdlePolicy:  v.Get("idle_policy").Str,
		IdleSeconds: v.Get("idle_seconds").Num,
	}
	for _, plug := range v.Get("plugs").Array() {
		env.Plugs = append(env.Plugs, Plug{Name: plug.Get("name").Str, Detail: plug.Get("detail").Str})
	}
	return env
}
