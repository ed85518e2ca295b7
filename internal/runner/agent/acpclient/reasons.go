package acpclient

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/acpcall"
	"blaiseboard/internal/runner/agent/quirks"
)

const (
	steerMethod  = "_session/steering"
	steerTimeout = 10 * time.Second
	// theOperator begins each prompt that the runner writes about a refused call.
	theOperator = "The operator"
)

type steerRequest struct {
	SessionID acp.SessionId      `json:"sessionId"`
	Prompt    []acp.ContentBlock `json:"prompt"`
	Meta      struct {
		Steering struct {
			IdleBehavior string `json:"idleBehavior"`
		} `json:"steering"`
	} `json:"_meta"`
}

// denial is a call that was refused.
type denial struct {
	// text tells the agent of it.
	text      string
	hasReason bool
	// alone is set where nothing else is under way, which cancelling the turn would lose.
	alone bool
	// told is set once the agent needs to hear no more of it.
	told bool
}

// denialOf names the call, since the agent may have made others by the time that it reads this.
func denialOf(call agent.Call, reason string) denial {
	text := fmt.Sprintf("%s denied your %s call (%.300s)", theOperator, call.Tool, acpcall.Gist(call))
	if reason == "" {
		return denial{text: text + ". Go on without it."}
	}
	return denial{text: text + ", and said: " + reason, hasReason: true}
}

// reasons tells an agent why its calls were denied, which a rejection has no field for.
type reasons struct {
	talk *conversation

	mu sync.Mutex
	// recent holds the denials since the last prompt, and untold what the next prompt must say.
	recent     []*denial
	untold     []string
	promptOpen bool
	// steering counts the reasons that are on their way.
	steering []chan struct{}
}

// prompting notes that a prompt is open, until the function that it returns is called.
func (r *reasons) prompting() func() {
	set := func(open bool) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.promptOpen = open
	}
	set(true)
	return func() { set(false) }
}

// give is called before the rejection is sent. The request's context ends once it has been.
func (r *reasons) give(request context.Context, d denial) {
	after := r.talk.known.AfterDeny
	r.mu.Lock()
	d.told = !d.hasReason && after != quirks.EndsTurn
	r.recent = append(r.recent, &d)
	stopFirst := d.hasReason && after == quirks.HearsLate && d.alone && r.promptOpen
	if d.hasReason && after != quirks.EndsTurn && !stopFirst && r.talk.canBeSteered() {
		delivered := make(chan struct{})
		r.steering = append(r.steering, delivered)
		context.AfterFunc(request, func() {
			defer close(delivered)
			r.steer(&d)
		})
	}
	r.mu.Unlock()
	if stopFirst {
		r.talk.cancel()
	}
}

func (r *reasons) steer(d *denial) {
	ctx, cancel := context.WithTimeout(context.Background(), steerTimeout)
	defer cancel()
	request := steerRequest{SessionID: r.talk.id, Prompt: textBlocks(d.text)}
	request.Meta.Steering.IdleBehavior = "promptRequired" // An idle agent must not start a turn that nobody follows.
	answer, _ := r.talk.process.request(ctx, steerMethod, request)
	r.mu.Lock()
	defer r.mu.Unlock()
	d.told = answer.Get("outcome").Str == "injected"
}

// agentWentOn is for a sign that a denial did not stop the agent, so that one with no reason needs no prompt.
func (r *reasons) agentWentOn() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.recent {
		d.told = d.told || !d.hasReason
	}
}

// endExchange works out what the agent has yet to hear, and reports whether a denial is why it stopped.
// A turn that was cancelled may have lost what it was told.
func (r *reasons) endExchange(cancelled bool) bool {
	r.mu.Lock()
	steering := r.steering
	r.steering = nil
	r.mu.Unlock()
	for _, delivered := range steering {
		closedWithin(2*steerTimeout, delivered)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	recent := r.recent
	r.recent = nil
	for _, d := range recent {
		if (cancelled || !d.told) && !slices.Contains(r.untold, d.text) {
			r.untold = append(r.untold, d.text)
		}
	}
	return cancelled && len(recent) > 0
}

// take returns what the agent has yet to hear, or "".
func (r *reasons) take() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := strings.Join(r.untold, "\n")
	r.untold = nil
	return text
}
