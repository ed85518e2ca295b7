// Package export writes one session in a form that reads back the same.
package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// Options chooses the form: plain words, Markdown or JSON Lines, with or without secrets.
type Options struct {
	Words    bool
	Markdown *Ticket
	// Masker, if set, masks secrets. Pass every session to [Learn] before the first is written.
	Masker *redact.Masker
}

// Learn has a masker note the secrets of a session.
func Learn(masker *redact.Masker, sum model.Summary, log model.Log) {
	for _, text := range names(&sum) {
		masker.LearnText(*text)
	}
	for i := range log.Len() {
		masker.LearnEvent(log.Event(i).Raw)
	}
}

func names(sum *model.Summary) []*string {
	return []*string{&sum.ID, &sum.Title, &sum.Agent, &sum.AgentID, &sum.Origin.Model, &sum.Origin.AgentVersion}
}

// Write writes the session. JSON Lines start with a session object, which keeps its id and title.
func Write(out io.Writer, sum model.Summary, log model.Log, options Options) error {
	if options.Markdown == nil {
		log = inArrivalOrder(sum, log)
	}
	if options.Masker != nil {
		for _, text := range names(&sum) {
			*text = options.Masker.Title(*text)
		}
		sum.Metadata = "" // Its keys and values are anyone's, so a masked export does without.
		log = redacted{log, options.Masker}
	}
	switch {
	case sum.Unread:
		log = afterGap{log, "its history had not been read"}
	case log.Len() == 0 && sum.State != model.New && !options.Words:
		log = afterGap{log, "its source gave no history"}
	}
	if options.Markdown != nil {
		return writeMarkdown(out, sum, log, options)
	}
	if options.Words {
		if options.Masker != nil {
			log = inMemory(log) // Plain words read the log twice, and the masker would count each secret twice.
		}
		for line := range wordlog.Write(sum, log) {
			if _, err := fmt.Fprintln(out, line); err != nil {
				return err
			}
		}
		return nil
	}
	header, err := json.Marshal(headerOf(sum))
	if err == nil {
		err = writeLine(out, header)
	}
	for i := 0; i < log.Len() && err == nil; i++ {
		err = writeLine(out, log.Event(i).Raw)
	}
	return err
}

// writeLine writes JSON on one line that is safe for a terminal.
func writeLine(out io.Writer, raw []byte) error {
	_, err := fmt.Fprintln(out, safetext.JSON(gjson.GetBytes(raw, "@ugly").Raw))
	return err
}

type redacted struct {
	model.Log
	masker *redact.Masker
}

func (r redacted) Event(i int) model.Event {
	e := r.Log.Event(i)
	masked := wire.DecodeOrStandIn(r.masker.Event(e.Raw))
	masked.Queued = e.Queued
	masked.Thread = cmp.Or(masked.Thread, e.Thread) // An event of a thread's own log does not name it.
	return masked
}

func inMemory(log model.Log) model.Events {
	events := make(model.Events, log.Len())
	for i := range events {
		events[i] = log.Event(i)
	}
	return events
}

// afterGap puts a gap event first, so that a log without its history is not taken for a whole one.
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
	raw, _ := wire.Encode(wire.Event{ID: "gap_unread", Type: model.Gap, Note: "(" + g.why + ")"}) // Strings always encode.
	return wire.DecodeOrStandIn(raw)
}

func headerOf(sum model.Summary) wire.SessionHeader {
	o := wire.SessionHeader{Type: "session", ID: sum.ID, Title: sum.Title, Status: sum.Status}
	o.Agent.ID, o.Agent.Name, o.Blaise.Scripted = sum.AgentID, sum.Agent, sum.Scripted
	o.Agent.Model, o.Agent.Version = sum.Origin.Model, sum.Origin.AgentVersion
	o.Metadata, o.CreatedAt = json.RawMessage(sum.Metadata), sum.Created
	if !sum.LastEvent.IsZero() {
		o.UpdatedAt = sum.LastEvent.Add(time.Microsecond)
	}
	if sum.Cost.Known {
		o.Usage = &wire.Usage{ListCost: wire.Dollars(sum.Cost.Cents)}
	}
	if sum.Cap.Known {
		o.Budget = wire.Given(wire.BudgetOf(sum.Cap))
	}
	return o
}
