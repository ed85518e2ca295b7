package review

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"blaiseboard/model"
)

// Result is how a call ended, as far as its log says.
type Result string

// The results.
const (
	OK     Result = "ok"
	Failed Result = "failed"
	// Denied never ran.
	Denied  Result = "denied"
	Waiting Result = "waiting"
	// NoResult may be running, may have been cut short, or may have its result only in a sub-agent's log.
	NoResult Result = "none"
)

// Words is the result as a screen shows it.
func (r Result) Words() string {
	if r == NoResult {
		return "no result"
	}
	return string(r)
}

// Decider is who let a call run, or stopped it.
type Decider string

// The deciders. The protocol does not say who sent a verdict, so one that was sent from elsewhere is Unknown.
const (
	Person  Decider = "person"
	Rule    Decider = "rule"
	Policy  Decider = "policy"
	Unknown Decider = "unknown"
)

// Call is one use of a tool, and what became of it.
type Call struct {
	Row *model.Row
	// Event is the call's id.
	Event  string
	At     time.Time
	Tool   string
	Brief  string
	Result Result
	// Verdict is a confirmation's, or the policy's where the call did not ask. It is empty where neither is known.
	Verdict model.Verdict
	By      Decider
	// Name is the rule's, or the person's where it is known.
	Name string

	kind     string
	likeness uint64
}

// Authors names who gave a verdict, in the words that follow "allowed by", or gives "".
type Authors func(session model.SessionKey, call string) string

// DecidedBy says who decided, in a few words.
func (c *Call) DecidedBy() string {
	if c.By == Rule {
		return "rule " + strconv.Quote(c.Name)
	}
	return cmp.Or(c.Name, string(c.By))
}

// Gist is the tool with the gist of its input.
func (c *Call) Gist() string { return model.Call{Tool: c.Tool, Brief: c.Brief}.String() }

func newCall(row *model.Row, e model.Event) Call {
	made := e.AsCall()
	c := Call{
		Row: row, Event: e.ID, At: e.At, Tool: made.Name(), Brief: made.Brief, Result: NoResult, By: Unknown,
		kind: kindOf(made), likeness: model.KeyOf(made.Input),
	}
	switch e.Permission {
	case model.PermissionAllow:
		c.Verdict, c.By = model.Allow, Policy
	case model.PermissionDeny:
		c.block()
	default:
	}
	return c
}

func (c *Call) block() { c.Verdict, c.By, c.Result = model.Deny, Policy, Denied }

// follow takes in an event that answers the call.
func (c *Call) follow(e model.Event, authors Authors) {
	switch {
	case e.Type == model.CallBlocked:
		c.block()
	case e.Verdict != "" && c.Verdict == "":
		c.Verdict = e.Verdict
		c.setAuthor(authors(c.Row.Key(), c.Event))
		if e.Verdict == model.Deny {
			c.Result = Denied
		}
	case e.Verdict != "", c.Result == Denied:
	case e.IsError:
		c.Result = Failed
	default:
		c.Result = OK
	}
}

func (c *Call) setAuthor(author string) {
	quoted, isRule := strings.CutPrefix(author, "rule ")
	name, err := strconv.Unquote(quoted)
	switch {
	case isRule && err == nil:
		c.By, c.Name = Rule, name
	case author == "a person":
		c.By = Person
	case author != "":
		c.By, c.Name = Person, author
	}
}
