package calls

import (
	"context"

	"blaiseboard/internal/operator/review"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
)

// actionOf takes the key that drafts a rule from the prompt's keys, and no other of them.
func actionOf(env screen.Env, key screen.Key) keys.Action {
	if env.Action(key, keys.Prompt) == keys.DraftRule {
		return keys.DraftRule
	}
	return env.Action(key, keys.Session)
}

func canDraft(env screen.Env) bool { return !env.Limits().NoDesk && env.Limits().NoVerdicts == nil }

func ruleHints(env screen.Env) []screen.Hint {
	if !canDraft(env) {
		return nil
	}
	return []screen.Hint{env.HintAs(keys.DraftRule, "draft a rule")}
}

// draftRule reads a call's whole input, which a review does not keep, and drafts a rule as if it asked now.
// It gives up if the list is no longer on top by then, so that it cannot land over a prompt.
func draftRule(env screen.Env, list *screen.Presence, from *review.Call) screen.Action {
	if !canDraft(env) {
		return screen.Say("No rule can be saved here")
	}
	log := env.Log(from.Row.Key())
	return screen.Work(func(context.Context) func() screen.Action {
		for i := log.Len() - 1; i >= 0; i-- {
			if log.Mark(i).Key != model.KeyOf(from.Event) {
				continue
			}
			call := log.Event(i).AsCall()
			call.ID, call.Permission = "", model.PermissionAsk
			return func() screen.Action {
				if !list.OnTop {
					return nil
				}
				return screen.Go{To: keys.DraftRule, Row: from.Row, Call: call, Done: func(model.Action) {}}
			}
		}
		return func() screen.Action {
			return screen.Say("That call's input has not been loaded: open its session first")
		}
	})
}
