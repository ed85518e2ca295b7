package desk

import (
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/model"
)

// judge remembers what the rules made of each waiting call, so that a call is
// judged again only when it or the rules change. It serves one goroutine.
type judge struct {
	// around, if set, gives what the rules may look into for an item.
	around func(inbox.Item) rules.Surroundings

	rules *rules.Set
	// until is when the next rule expires, or zero if none will.
	until  time.Time
	byItem map[string]judgement
	// judged counts the calls that were put to the rules.
	judged int
}

// question holds all that a rule's answer depends on, besides the item's id.
type question struct {
	call                      model.Call
	source                    model.SourceID
	agent, agentID, directory string
}

type judgement struct {
	question question
	// rule is nil where no rule answers.
	rule *rules.Rule
}

// answers returns the rule for each item that one answers, by the item's id.
func (j *judge) answers(set *rules.Set, items []inbox.Item, now time.Time) map[string]*rules.Rule {
	if expired := !j.until.IsZero() && !now.Before(j.until); expired || set != j.rules {
		j.rules, j.until, j.byItem = set, set.NextExpiry(now), nil
	}
	waiting := make(map[string]judgement, len(j.byItem))
	answers := map[string]*rules.Rule{}
	for _, item := range items {
		if item.Kind != inbox.Call {
			continue
		}
		asked := question{item.Call, item.Row.SourceID, item.Row.Agent, item.Row.AgentID, item.Row.Environment.Directory}
		known, found := j.byItem[item.ID]
		if !found || known.question != asked {
			known = judgement{asked, j.decide(item, now)}
		}
		waiting[item.ID] = known
		if known.rule != nil {
			answers[item.ID] = known.rule
		}
	}
	j.byItem = waiting
	return answers
}

func (j *judge) decide(item inbox.Item, now time.Time) *rules.Rule {
	j.judged++
	var around rules.Surroundings
	if j.around != nil {
		around = j.around(item)
	}
	if rule, decided := j.rules.Answer(item.Row, item.Call, now, around); decided {
		return &rule
	}
	return nil
}
