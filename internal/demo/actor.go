package demo

import (
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/scripted"
	"blaiseboard/model"
)

var (
	coder      = profile("coder")
	operator   = profile("ops")
	researcher = profile("research")
)

func profile(job string) agent.Profile {
	p := scripted.Profile
	p.ID += "_" + job
	p.Name += " " + job
	return p
}

// actor is the scripted agent of one session.
type actor struct {
	role   *role
	report agent.Reporter
	asked  []string
}

func (d *director) kind(p agent.Profile) agent.Kind {
	return agent.Kind{Profile: p, Launch: func(ctx context.Context, launch agent.Launch) (agent.Agent, error) {
		a := &actor{role: d.role(launch.Session), report: launch.Report}
		history, err := launch.History(ctx)
		if err != nil {
			return nil, err
		}
		for _, event := range history {
			if event.Type == model.UserMessage {
				a.asked = append(a.asked, wire.Words(event.Content))
			}
		}
		return a, nil
	}}
}

func (a *actor) Alive() bool           { return true }
func (a *actor) Close(context.Context) {}

func (a *actor) Prompt(ctx context.Context, prompt []wire.Block) (agent.Outcome, error) {
	s := &stage{
		ctx: ctx, role: a.role, report: a.report, pace: 90 * time.Millisecond,
		random: rand.New(rand.NewPCG(a.role.seed, uint64(len(a.asked)))), outcome: agent.Outcome{Stop: model.StopEndTurn},
	}
	message := prompt[len(prompt)-1].Text
	reply := scripted.Answer(a.asked, message)
	a.asked = append(a.asked, message)
	turn := int(a.role.turnsPlayed.Load())
	defer a.role.turnsPlayed.Add(1)
	switch {
	case a.role.play != nil && !a.role.played.Swap(true):
		a.role.play(s)
	case turn > 0 && turn <= len(a.role.followUps):
		a.role.followUps[turn-1].play(s)
	case a.role.resume != nil && reply.Command == "" && strings.Contains(strings.ToLower(message), "continue"):
		a.role.resume(s)
	default:
		s.converse(reply)
	}
	s.outcome.Cancelled = s.turnIsOver()
	return s.outcome, s.err
}

func (s *stage) converse(reply scripted.Reply) {
	s.pace = 10 * time.Millisecond
	s.say(reply.Text)
	if reply.Command != "" {
		answer := s.ask(bash(reply.Command).returning(scripted.NotRun))[0]
		s.say(scripted.AfterVerdict(answer.Verdict() == model.Allow, answer.DenyMessage))
	}
	s.spend(scripted.TurnCost)
}
