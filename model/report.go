package model

import "slices"

// Ledger lists every call of a session, which the reducer does not keep.
// Give it the events that [Session.Apply] placed, then those still held.
type Ledger struct {
	calls []LedgerCall
	index map[uint64]int32
	// tokens is set for another agent's log, which mostly gives no price.
	tokens *Tokens
}

// LedgerCall is one line of a [Ledger]. An empty field is not known.
type LedgerCall struct {
	ID         string               `json:"id"`
	Tool       Nullable[string]     `json:"tool"`
	Permission Nullable[Permission] `json:"permission"`
	Verdict    Nullable[Verdict]    `json:"verdict"`
	// Awaited is set once the call asked, an idle named it, or a confirmation answered it.
	Awaited bool `json:"-"`
}

// Add takes in one event.
func (l *Ledger) Add(e Event) {
	switch {
	case e.Type.IsCall():
		c := l.entry(e.ID)
		c.Tool.Value, c.Permission.Value = e.Tool, e.Permission
		c.Awaited = c.Awaited || e.Permission == PermissionAsk
	case e.Verdict != "" && e.Call != "":
		c := l.entry(e.Call)
		if c.Verdict.Value == "" {
			c.Verdict.Value, c.Awaited = e.Verdict, true
		}
	case e.Type == CallBlocked:
		if c := l.entry(e.Call); c.Verdict.Value == "" {
			c.Permission.Value = PermissionDeny
		}
	case e.Type == Imported:
		l.tokens = new(Tokens)
	case e.Type == ModelRequestEnd && l.tokens != nil:
		l.tokens.Add(e.Tokens())
	case e.Type == SessionIdle || e.Type == ThreadIdle:
		_, ids := e.Stop()
		for _, id := range ids {
			l.entry(id).Awaited = true
		}
	}
}

func (l *Ledger) entry(id string) *LedgerCall {
	if l.index == nil {
		l.index = map[uint64]int32{}
	}
	i, known := l.index[KeyOf(id)]
	if !known || id == "" {
		i = int32(len(l.calls))
		l.index[KeyOf(id)] = i
		if len(l.calls) == cap(l.calls) {
			l.calls = slices.Grow(l.calls, len(l.calls)) // Append would grow a long list by only a quarter.
		}
		l.calls = append(l.calls, LedgerCall{ID: id})
	}
	return &l.calls[i]
}

// Calls returns every call in the order in which the log first mentions it.
func (l *Ledger) Calls() []LedgerCall { return l.calls }

// Tokens returns the total of every thread in another agent's log, or nil where there is none.
func (l *Ledger) Tokens() *Tokens {
	if l.tokens == nil || *l.tokens == (Tokens{}) {
		return nil
	}
	return l.tokens
}

// Report is the line that --json prints for a session. What is not known is null.
type Report struct {
	Session     string                     `json:"session"`
	Title       Nullable[string]           `json:"title"`
	State       State                      `json:"state"`
	Status      Nullable[SessionStatus]    `json:"status"`
	StopReason  Nullable[StopReason]       `json:"stop_reason"`
	WaitingOn   []string                   `json:"waiting_on"`
	Calls       []LedgerCall               `json:"calls"`
	CostCents   *Cents                     `json:"cost_cents"`
	CapCents    *Cents                     `json:"cap_cents"`
	Events      int                        `json:"events"`
	Environment Nullable[EnvironmentState] `json:"environment"`
	// The rest appear only where they apply.
	Source   string   `json:"source,omitempty"`
	Error    *Problem `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Abridged bool     `json:"abridged,omitempty"`
	Scripted bool     `json:"scripted,omitempty"`
	Imported bool     `json:"imported,omitempty"`
	Tokens   *Tokens  `json:"tokens,omitempty"`
	// Options holds the options of each waiting question, by the id of its call.
	Options       map[string][]Option `json:"options,omitempty"`
	Plan          []Step              `json:"plan,omitempty"`
	Context       ContextUse          `json:"context,omitzero"`
	MayActUnasked bool                `json:"may_act_unasked,omitempty"`
}

// Report joins a session's summary with its calls.
func (l *Ledger) Report(s Summary) Report {
	r := Report{
		Session: s.ID, State: s.State, WaitingOn: []string{}, Calls: l.calls, Events: s.Events,
		Error: s.Error, Warnings: s.Warnings, Abridged: s.Abridged, Scripted: s.Scripted, Imported: s.Imported, Tokens: l.Tokens(),
		Plan: s.Plan, Context: s.Context, MayActUnasked: s.MayActUnasked,
	}
	r.Title.Value, r.Status.Value, r.StopReason.Value = s.Title, s.Status, s.StopReason
	r.Environment.Value = s.Environment.State
	if r.Calls == nil {
		r.Calls = []LedgerCall{}
	}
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
