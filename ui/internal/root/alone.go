package root

import (
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/guard"
	"blaiseboard/ui/internal/screen"
)

const notAlone = "Nothing was sent: that key came in a run of typing"

// holdAlone does an action once it is clear that its key stood alone.
func (r *Root) holdAlone(a screen.Alone) screen.Action {
	if r.facts.Typing.InRun {
		return screen.Say(notAlone)
	}
	return r.holdUntilQuiet(a)
}

// holdUntilQuiet does an action a moment later, unless a key comes first.
func (r *Root) holdUntilQuiet(a screen.Alone) screen.Action {
	held := &a
	r.held = held
	return screen.After{Delay: guard.Quiet, Then: func() screen.Action {
		if r.held != held {
			return nil
		}
		r.held = nil
		return held.Then()
	}}
}

// dropHeld is for every key, which shows that the one before it did not stand alone.
func (r *Root) dropHeld() {
	if r.held != nil {
		r.held = nil
		r.perform(screen.Say(notAlone))
	}
}

// confirmIfStray asks before it sends text that may have been meant for another window.
func (r *Root) confirmIfStray(a screen.SendTyped) screen.Action {
	if !r.facts.Typing.Stray {
		return a.Then()
	}
	return dialog.Confirm(r.Env(), dialog.Confirmation{
		Question: "Did you mean to send this?", Verb: "send", Yes: a.Then,
		Detail: "This field was opened in a run of typing, so the text may have been meant for another window.",
	})
}

// pageWhenQuiet waits for a run of typing to end, as the pager would take the rest of it as commands.
func (r *Root) pageWhenQuiet(page screen.Page) screen.Action {
	if !r.facts.Typing.InRun {
		return r.handOver(page)
	}
	return r.holdUntilQuiet(screen.Alone{Then: func() screen.Action { return r.handOver(page) }})
}
