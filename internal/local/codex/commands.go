package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/local/codex/daemon"
	"blaiseboard/internal/local/process"
	"blaiseboard/model"
)

var errNotLive = errors.New("no process holds it any more")

// act does something to a session, with its own thread first and then those of its sub-agents.
func (c *Codex) act(ctx context.Context, session string, do func(*daemon.Client, []daemon.Thread) error) error {
	defer c.link.hold()()
	v, err := c.look(ctx)
	if err != nil {
		return err
	}
	if v.isInside() {
		return agent.ErrOwnProcess
	}
	if _, held := v.holders[session]; !held {
		return errNotLive
	}
	main, loaded := v.thread(session)
	if !loaded {
		return errors.New(cmp.Or(v.trouble, outside))
	}
	return do(v.client, v.family(main))
}

// isInside reports whether a Codex started this process. The variable,
// which Codex gives to each command, covers one that has lost its parent.
func (v view) isInside() bool {
	if _, held := v.holders[os.Getenv("CODEX_THREAD_ID")]; held {
		return true
	}
	isAbove := func(pid int) bool { return pid != unknownHolder && process.IsUnder(os.Getppid(), pid) }
	for _, pid := range v.holders {
		if isAbove(pid) {
			return true
		}
	}
	return isAbove(v.daemon)
}

// Answer hands an answer to one wait, at most once. Codex drops one that comes second, and does not say so.
func (c *Codex) Answer(ctx context.Context, session, wait string, answer agent.Answer) error {
	err := c.act(ctx, session, func(client *daemon.Client, family []daemon.Thread) error {
		for _, thread := range family {
			asks, _ := asksOf(thread)
			for _, a := range asks {
				if a.ID == wait {
					return a.answer(ctx, client, session, answer)
				}
			}
		}
		return agent.ErrClosed
	})
	if errors.Is(err, errNotLive) || errors.Is(err, daemon.ErrSettled) {
		return agent.ErrClosed
	}
	return err
}

func (a ask) answer(ctx context.Context, client *daemon.Client, session string, answer agent.Answer) error {
	reply, err := a.replyFor(answer)
	if err != nil {
		return err
	}
	// A decline has no words, so the reason goes first, to be there when the model is next asked.
	return client.Reply(ctx, a.thread.ID, a.request, reply, func() error {
		if answer.Verdict != model.Deny || answer.Reason == "" {
			return nil
		}
		if err := a.giveReason(ctx, client, session, answer.Reason); err != nil {
			return fmt.Errorf("the reason could not be given, so nothing was denied: %w", err)
		}
		return nil
	})
}

func (a ask) replyFor(answer agent.Answer) (any, error) {
	reply := a.allows[answer.Option]
	switch {
	case answer.Verdict == model.Deny:
		return a.denial, nil
	case answer.Verdict != model.Allow:
		return nil, fmt.Errorf("%q is not a verdict", answer.Verdict)
	case reply != nil:
		return reply, nil
	case answer.Option == "":
		return nil, errors.New("it is a question: pick one of its options")
	}
	return nil, fmt.Errorf("it has no option %q", answer.Option)
}

func (a ask) giveReason(ctx context.Context, client *daemon.Client, session, reason string) error {
	if a.thread.ID == session {
		return client.Steer(ctx, session, a.turn, reason)
	}
	// Codex lets no client speak to a sub-agent, so the reason goes to the model that directs it.
	name := cmp.Or(gjson.GetBytes(a.thread.Source, "subAgent.thread_spawn.agent_path").Str, a.Asker)
	return client.Say(ctx, session, fmt.Sprintf("I denied a call of the sub-agent %s: %s", name, reason))
}

// Send gives a session a message, which joins its turn or starts one. A draft in its terminal is left alone.
func (c *Codex) Send(ctx context.Context, session, text string) error {
	return c.act(ctx, session, func(client *daemon.Client, _ []daemon.Thread) error { return client.Say(ctx, session, text) })
}

// Pause stops the turns of a session and of its sub-agents. A command that is running goes on.
func (c *Codex) Pause(ctx context.Context, session string) error {
	return c.act(ctx, session, func(client *daemon.Client, family []daemon.Thread) error {
		var failures []error
		for _, thread := range family {
			if thread.Activity != daemon.Idle && !thread.Ephemeral {
				failures = append(failures, client.Interrupt(ctx, thread.ID))
			}
		}
		return errors.Join(failures...)
	})
}
