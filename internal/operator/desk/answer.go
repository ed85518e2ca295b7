package desk

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/model"
)

const (
	// claimGrace is how long to wait for a verdict that another desk has claimed. That desk may have died before sending it.
	claimGrace = 5 * time.Second
	keepClaims = 10 * time.Minute
)

// rereader is a board that can read a session's history on demand.
type rereader interface {
	Refresh(context.Context, model.SessionKey) (*model.Row, error)
}

// applyRules sends the answers of the rules, and returns the items that are left for a person.
// A rule tries a call once: if its answer fails, the call goes to a person.
// What this desk is not to answer is left too, and is in ruled if a rule of another desk is expected to answer it.
func (d *Desk) applyRules(ctx context.Context, board Board, items []inbox.Item, now time.Time) (left []inbox.Item, ruled map[string]bool) {
	d.mu.Lock()
	set, tried := d.rules, maps.Clone(d.tried)
	d.mu.Unlock()

	answers := d.judge.answers(set, items, now)
	logWorks := sync.OnceValue(d.logWorks)
	var due []inbox.Item
	claims, ruled := map[string]time.Time{}, map[string]bool{}
	// A claim from the future was made by a wrong clock, and must not hold the call up until then.
	unclaimed := func(at time.Time) bool { return now.Sub(at).Abs() > claimGrace }
	claimOn := func(item inbox.Item) time.Time {
		return read(d.store, func(m *marks) time.Time { return m.Answered[d.sharedID(item)] })
	}
	for _, item := range items {
		rule := answers[item.ID]
		switch sent, wasTried := tried[item.ID]; {
		// A custom call goes on to wait for its result under the same id, and no rule gives that.
		case sent && item.Call.Need() == model.NeedsVerdict:
		case !d.Acts(item.Row.Source) || !item.Row.Link.Current():
			left = append(left, item)
			ruled[item.ID] = rule != nil || !claimOn(item).IsZero()
		case rule != nil && !wasTried && logWorks():
			claims[item.ID] = claimOn(item)
			if unclaimed(claims[item.ID]) {
				due = append(due, item)
			}
		default:
			left = append(left, item)
		}
	}
	for _, item := range d.claim(due, unclaimed) {
		takenOver := !claims[item.ID].IsZero()
		d.answer(ctx, board, item, answers[item.ID], takenOver)
	}
	return left, ruled
}

// claim is [store.claim] for items.
func (d *Desk) claim(items []inbox.Item, free func(time.Time) bool) (won []inbox.Item) {
	ids, byID := make([]string, 0, len(items)), make(map[string]inbox.Item, len(items))
	for _, item := range items {
		id := d.sharedID(item)
		if _, twice := byID[id]; !twice {
			ids, byID[id] = append(ids, id), item
		}
	}
	for _, id := range d.store.claim(ids, free) {
		won = append(won, byID[id])
	}
	return won
}

// logWorks checks the decision log, and complains when it has stopped working.
func (d *Desk) logWorks() bool {
	if d.options.CheckLog == nil {
		return true
	}
	err := d.options.CheckLog()
	d.complainOnce("rules are off until the decision log can be written", err)
	return err == nil
}

// answer sends a rule's verdict. For a call that is taken over from another desk, it first reads whether that one's arrived.
func (d *Desk) answer(ctx context.Context, board Board, item inbox.Item, rule *rules.Rule, takenOver bool) {
	cmd := model.Command{Action: model.Action(rule.Verdict), Session: item.Row.Key(), Call: item.Call.ID, Rule: rule.Name}
	cmd.Seen = model.Seen{Tool: item.Call.Name(), Input: item.Call.Input}
	if rule.Verdict == model.Deny {
		cmd.Text = rule.Reason
	}
	d.setTried(item.ID, true)
	d.working.Go(func() {
		var err error
		if reader, able := board.(rereader); able && takenOver {
			_, err = reader.Refresh(ctx, cmd.Session)
		}
		if err == nil {
			_, err = board.Do(ctx, cmd)
		}
		if err != nil && !errors.Is(err, model.ErrAnsweredElsewhere) {
			d.Complain(fmt.Sprintf("the rule %q could not answer, so the call waits for you", rule.Name), err)
			d.setTried(item.ID, false)
			return
		}
		// Rows from before the answer may still list the call, so it is forgotten only later.
		time.AfterFunc(time.Minute, func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			delete(d.tried, item.ID)
		})
	})
}

func (d *Desk) setTried(item string, sent bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tried[item] = sent
}

// Decided takes in a decision of this board, which then has its author even if no log is kept.
func (d *Desk) Decided(decision decisions.Decision) { d.authors.Add(decision) }

// GivenBy names the rule or person that gave the verdict on a call. See [decisions.Authors.GivenBy].
func (d *Desk) GivenBy(session model.SessionKey, call string) string {
	return d.authors.GivenBy(session, call)
}

// WouldAnswer returns the waiting calls among the items that a draft would answer once it is added.
// The rules in force count too, so a call that one of them denies, or might, is left out. It does no I/O.
func (d *Desk) WouldAnswer(draft rules.Rule, items []inbox.Item, now time.Time) []inbox.Item {
	d.mu.Lock()
	together := d.rules.With(draft)
	d.mu.Unlock()
	alone := rules.Compile(draft)
	return slices.DeleteFunc(slices.Clone(items), func(item inbox.Item) bool {
		if item.Kind != inbox.Call {
			return true
		}
		if _, matches := alone.Decide(item.Row, item.Call, now); !matches {
			return true
		}
		rule, decided := together.Decide(item.Row, item.Call, now)
		return !decided || rule.Verdict != draft.Verdict
	})
}
