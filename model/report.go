package model

import "iter"

// Ledger lists every call of a session, which the reducer does not keep.
// Give it the events that [Session.Apply] placed, then those still held.
type Ledger struct {
	// FilesChanged and Threads go into the report. They are for the caller to fill in.
	FilesChanged []string
	Threads      []ThreadReport

	calls callList
	// index holds the first indexed calls.
	index   map[uint64]int32
	indexed int
	// mentionedFirst is set once a call has been mentioned before its own event.
	mentionedFirst bool
	tokens         TokenCount
	// lastMessage holds the last message event of the session's own thread.
	lastMessage []byte
}

// LedgerCall is one line of a [Ledger]. An empty field is not known.
type LedgerCall struct {
	ID         string               `json:"id"`
	Tool       Nullable[string]     `json:"tool"`
	Permission Nullable[Permission] `json:"permission"`
	Verdict    Nullable[Verdict]    `json:"verdict"`
	Brief      Nullable[string]     `json:"brief"`
	// Failed is nil until the call has a result. A call that was denied or blocked did not fail.
	Failed *bool `json:"failed"`
	// DecidedBy is "policy", or the rule or person that gave the verdict. The log itself names neither of those.
	DecidedBy Nullable[string] `json:"decided_by"`
	// Awaited is set once the call asked, an idle named it, or a confirmation answered it.
	Awaited bool `json:"-"`
}

// Add takes in one event.
func (l *Ledger) Add(e Event) {
	switch {
	case e.Type.IsCall():
		c := l.ownEntry(e.ID)
		c.Tool.Value, c.Permission.Value = e.Tool, e.Permission
		c.Brief.Value = e.Brief()
		if e.Permission == PermissionAllow || e.Permission == PermissionDeny {
			c.DecidedBy.Value = byPolicy
		}
		c.Awaited = c.Awaited || e.Permission == PermissionAsk
	case e.Verdict != "" && e.Call != "":
		c := l.entry(e.Call)
		if c.Verdict.Value == "" {
			c.Verdict.Value, c.Awaited = e.Verdict, true
		}
	case e.Type == CallBlocked:
		if c := l.entry(e.Call); c.Verdict.Value == "" {
			c.Permission.Value, c.DecidedBy.Value = PermissionDeny, byPolicy
		}
	case e.Type.IsResult():
		l.takeResult(e)
	case e.Type == AgentMessage && e.Thread == "":
		l.lastMessage = append(l.lastMessage[:0], e.Raw...)
	case e.Type == ModelRequestEnd:
		l.tokens.AddRequest(e.Tokens())
	case e.Type == SessionUsage:
		l.tokens.AddUsage(e)
	case e.Type == SessionIdle || e.Type == ThreadIdle:
		_, ids := e.Stop()
		for _, id := range ids {
			l.entry(id).Awaited = true
		}
	}
}

const byPolicy = "policy"

func (l *Ledger) takeResult(e Event) {
	c := l.find(e.Call)
	if c == nil {
		return
	}
	c.Failed = new(e.IsError && c.Verdict.Value != Deny && c.Permission.Value != PermissionDeny)
}

// LastMessage returns the whole of what the agent last said, or "".
func (l *Ledger) LastMessage() string { return Event{Raw: l.lastMessage}.Text() }

// entry returns the line of a call that another event mentions, which may come before the call itself.
func (l *Ledger) entry(id string) *LedgerCall {
	if c := l.find(id); c != nil {
		return c
	}
	l.mentionedFirst = true
	return l.calls.add(id)
}

// ownEntry returns the line for a call's own event.
func (l *Ledger) ownEntry(id string) *LedgerCall {
	if l.mentionedFirst {
		return l.entry(id)
	}
	return l.calls.add(id)
}

// find looks among the newest calls first. In most logs that is enough, and no index is ever made.
func (l *Ledger) find(id string) *LedgerCall {
	const newest = 8
	if id == "" {
		return nil
	}
	for i := l.calls.len() - 1; i >= max(0, l.calls.len()-newest); i-- {
		if call := l.calls.at(i); call.ID == id {
			return call
		}
	}
	if l.index == nil {
		l.index = map[uint64]int32{}
	}
	for ; l.indexed < l.calls.len(); l.indexed++ {
		l.index[KeyOf(l.calls.at(l.indexed).ID)] = int32(l.indexed)
	}
	if i, known := l.index[KeyOf(id)]; known {
		return l.calls.at(int(i))
	}
	return nil
}

// Calls returns every call in the order in which the log first mentions it.
func (l *Ledger) Calls() []LedgerCall { return l.calls.slice() }

// AllCalls is [Ledger.Calls] without the copy that a long list takes.
func (l *Ledger) AllCalls() iter.Seq[LedgerCall] {
	return func(yield func(LedgerCall) bool) {
		for i := range l.calls.len() {
			if !yield(*l.calls.at(i)) {
				return
			}
		}
	}
}

// Tokens returns the session's total, or nil where the log counts none.
func (l *Ledger) Tokens() *Tokens {
	total := l.tokens.Total()
	if total == (Tokens{}) {
		return nil
	}
	return &total
}

// ThreadReport is one sub-agent in a [Report].
type ThreadReport struct {
	ID        string           `json:"id"`
	Agent     Nullable[string] `json:"agent"`
	Parent    Nullable[string] `json:"parent"`
	Run       Nullable[string] `json:"workflow_run"`
	State     State            `json:"state"`
	Calls     int              `json:"calls"`
	CostCents *Cents           `json:"cost_cents"`
	// Read is unset where the thread's own log was not read, so that the report lacks its unasked calls.
	Read bool `json:"read"`
}

// Report is the line that --json prints for a session. What is not known is null.
type Report struct {
	Session      string                     `json:"session"`
	Title        Nullable[string]           `json:"title"`
	State        State                      `json:"state"`
	Status       Nullable[SessionStatus]    `json:"status"`
	StopReason   Nullable[StopReason]       `json:"stop_reason"`
	WaitingOn    []string                   `json:"waiting_on"`
	Calls        []LedgerCall               `json:"calls"`
	CostCents    *Cents                     `json:"cost_cents"`
	CapCents     *Cents                     `json:"cap_cents"`
	Events       int                        `json:"events"`
	Environment  Nullable[EnvironmentState] `json:"environment"`
	LastMessage  Nullable[string]           `json:"last_message"`
	Tokens       *Tokens                    `json:"tokens"`
	FilesChanged []string                   `json:"files_changed"`
	Threads      []ThreadReport             `json:"threads"`
	// The rest appear only where they apply.
	Source   string   `json:"source,omitempty"`
	Error    *Problem `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Abridged bool     `json:"abridged,omitempty"`
	Scripted bool     `json:"scripted,omitempty"`
	Imported bool     `json:"imported,omitempty"`
	// Options holds the options of each waiting question, by the id of its call.
	Options       map[string][]Option `json:"options,omitempty"`
	Plan          []Step              `json:"plan,omitempty"`
	Context       ContextUse          `json:"context,omitzero"`
	MayActUnasked bool                `json:"may_act_unasked,omitempty"`
	Overstep      string              `json:"overstep,omitempty"`
	Background    []BackgroundCommand `json:"background,omitempty"`
	// Directory is where a runner's agent works. UsageAtLeast is set where some of its work went uncounted.
	Directory    string `json:"directory,omitempty"`
	UsageAtLeast bool   `json:"usage_at_least,omitempty"`
}

// Report joins a session's summary with its calls.
func (l *Ledger) Report(s Summary) Report {
	r := l.ReportWithoutCalls(s)
	r.Calls = l.Calls()
	if r.Calls == nil {
		r.Calls = []LedgerCall{}
	}
	return r
}

// ReportWithoutCalls is for a writer that takes the calls one by one, from [Ledger.AllCalls].
func (l *Ledger) ReportWithoutCalls(s Summary) Report {
	r := Report{
		Session: s.ID, State: s.State, WaitingOn: []string{}, Events: s.Events,
		Error: s.Error, Warnings: s.Warnings, Abridged: s.Abridged, Scripted: s.Scripted, Imported: s.Imported, Tokens: l.Tokens(),
		Plan: s.Plan, Context: s.Context, MayActUnasked: s.MayActUnasked,
		Overstep: s.Overstep, Background: s.Background, Directory: s.Environment.Directory, UsageAtLeast: s.Cost.AtLeast,
	}
	r.Title.Value, r.Status.Value, r.StopReason.Value = s.Title, s.Status, s.StopReason
	r.Environment.Value, r.LastMessage.Value = s.Environment.State, l.LastMessage()
	r.FilesChanged, r.Threads = append([]string{}, l.FilesChanged...), append([]ThreadReport{}, l.Threads...)
	for _, c := range s.Waiting {
		r.WaitingOn = append(r.WaitingOn, c.ID)
		if c.Question == nil {
			continue
		}
		if r.Options == nil {
			r.Options = map[string][]Option{}
		}
		r.Options[c.ID] = c.Question.Options
	}
	if s.Cost.Known {
		r.CostCents = &s.Cost.Cents
	}
	if s.Cap.Set {
		r.CapCents = &s.Cap.Cents
	}
	return r
}
