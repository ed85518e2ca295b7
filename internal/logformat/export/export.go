// Package export writes one session in a form that reads back the same.
package export

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/protocol/standin"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// Options chooses the form: plain words or JSON Lines, with or without secrets.
type Options struct{ Words, Redact bool }

// Write writes the session. JSON Lines start with a session object, which keeps its id and title.
func Write(out io.Writer, sum model.Summary, log model.Log, options Options) error {
	if options.Redact {
		for _, text := range []*string{&sum.ID, &sum.Title, &sum.Agent, &sum.AgentID} {
			*text = redact.Text(*text)
		}
		log = redacted{log}
	}
	switch {
	case sum.Unread:
		log = afterGap{log, "its history had not been read"}
	case log.Len() == 0 && sum.State != model.New && !options.Words:
		log = afterGap{log, "its source gave no history"}
	}
	if options.Words {
		for line := range wordlog.Write(sum, log) {
			if _, err := fmt.Fprintln(out, line); err != nil {
				return err
			}
		}
		return nil
	}
	raw, err := json.Marshal(objectOf(sum))
	for i := 0; err == nil; i++ {
		_, err = fmt.Fprintln(out, safetext.JSON(gjson.GetBytes(raw, "@ugly").Raw))
		if i == log.Len() {
			break
		}
		raw = log.Event(i).Raw
	}
	return err
}

type redacted struct{ model.Log }

func (r redacted) Event(i int) model.Event {
	e := r.Log.Event(i)
	masked := standin.Decode(redact.JSON(e.Raw))
	masked.Queued = e.Queued
	return masked
}

// afterGap keeps a log that lacks its history from passing for a whole one.
type afterGap struct {
	model.Log
	why string
}

func (g afterGap) Len() int { return g.Log.Len() + 1 }

func (g afterGap) Mark(i int) model.Mark { return g.Event(i).Mark() }

func (g afterGap) Event(i int) model.Event {
	if i > 0 {
		return g.Log.Event(i - 1)
	}
	return standin.Decode(fmt.Appendf(nil, `{"id":"gap_unread","type":%q,"note":"(%s)"}`, model.Gap, g.why))
}

// object holds what the events alone may not tell.
type object struct {
	Type  string `json:"type"`
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	Agent struct {
		ID   string `json:"id,omitempty"`
		Name string `json:"name,omitempty"`
	} `json:"agent,omitzero"`
	Status model.SessionStatus `json:"status,omitempty"`
	// Updated is later than every event, as the object speaks for the end of the log.
	Updated time.Time `json:"updated_at,omitzero"`
	Usage   struct {
		Cost json.RawMessage `json:"list_cost"`
	} `json:"usage,omitzero"`
	Budget json.RawMessage `json:"budget,omitempty"`
	Ours   struct {
		Scripted bool `json:"scripted"`
	} `json:"blaise,omitzero"`
}

func objectOf(sum model.Summary) object {
	o := object{Type: "session", ID: sum.ID, Title: sum.Title, Status: sum.Status}
	o.Agent.ID, o.Agent.Name, o.Ours.Scripted = sum.AgentID, sum.Agent, sum.Scripted
	if !sum.LastEvent.IsZero() {
		o.Updated = sum.LastEvent.Add(time.Microsecond)
	}
	if sum.Cost.Known {
		o.Usage.Cost = sum.Cost.Cents.Money()
	}
	if sum.Cap.Known {
		o.Budget = sum.Cap.Budget()
	}
	return o
}
