// Package acpclient runs any agent that speaks the Agent Client Protocol on stdio.
package acpclient

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/model"
)

const (
	// DefaultGrace is how long an agent has to obey a cancel before it is killed.
	DefaultGrace = 5 * time.Second
	// startTimeout allows for a launcher that downloads the agent first.
	startTimeout = 5 * time.Minute
	// exitTimeout is how long an agent has to exit once its output or its input has closed.
	exitTimeout = 3 * time.Second
	stderrLimit = 1500
	// defaultPatience is how long a call may stay unlogged in case it asks, and how much silence ends work that no prompt started.
	defaultPatience = time.Second
	authRequired    = -32000
)

// Launcher starts an agent.
type Launcher struct {
	// Command returns the agent's command line for a place.
	Command  func(ctx context.Context, place plug.Place) ([]string, error)
	Settings Settings
	// Grace and Patience are for tests, and have defaults.
	Grace, Patience time.Duration
}

// client is one process of an agent, with one conversation.
type client struct {
	report          agent.Reporter
	settings        Settings
	place           plug.Place
	grace, patience time.Duration
	process         plug.Process
	stdin           *os.File
	stderr          *plug.Tail
	lines           *lineReader
	conn            *acp.Connection
	// dead is closed once the process and all that it started are gone.
	dead chan struct{}

	// activity gets a value whenever the agent sends something or gets an answer.
	activity chan struct{}

	// hello is the agent's answer to initialize.
	hello           gjson.Result
	session         acp.SessionId
	steerable, sees bool
	preamble        string
	remembered      bool

	// mu guards the rest, which the connection's goroutines share.
	mu sync.Mutex
	// live is unset while an earlier conversation is replayed, which is in the log already.
	live   bool
	calls  []*toolCall
	inTurn bool
	// openRequests counts the agent's requests that are still being served.
	openRequests int
	// asksWhileInProgress is set once the agent has shown that "in_progress" does not mean that a call runs.
	asksWhileInProgress bool
	offer               offer
	memory              agent.Memory
	plan                []model.Step
	context             model.ContextUse
	// lateText stores a message that came outside a turn.
	lateText  *time.Timer
	messageID string
	thinking  bool
	reported  agent.Micros
	// voided is set when a call of this turn lost its chance of an answer.
	voided bool
	// reasons holds the reasons for denials that the agent has not been told yet.
	reasons []string
	// steering holds a channel for each reason on its way, closed when that try is over.
	steering []chan struct{}
}

// Launch starts the agent and gives it its conversation, old or new.
func (l Launcher) Launch(ctx context.Context, launch agent.Launch) (agent.Agent, error) {
	c, err := l.start(ctx, launch)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live = true
	c.logMode()
	return c, nil
}

// start returns a client with its error, too, if the process ran. That process is then gone.
func (l Launcher) start(ctx context.Context, launch agent.Launch) (*client, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("the agent did not answer within %v of its start", startTimeout))
	defer cancel()
	args, err := l.Command(ctx, launch.Place)
	if err != nil {
		return nil, err
	}
	c := &client{
		report: launch.Report, settings: l.Settings, place: launch.Place, memory: launch.Memory,
		grace: cmp.Or(l.Grace, DefaultGrace), patience: cmp.Or(l.Patience, defaultPatience),
		stderr: plug.NewTail(stderrLimit), dead: make(chan struct{}), activity: make(chan struct{}, 1),
	}
	if err := c.spawn(ctx, launch, args); err != nil {
		return nil, fmt.Errorf("cannot start the agent: %w", err)
	}
	if err := c.initialize(ctx, launch); err != nil {
		err = cmp.Or(context.Cause(ctx), c.explain(err))
		c.kill()
		return c, err
	}
	return c, nil
}

func (c *client) spawn(ctx context.Context, launch agent.Launch, args []string) error {
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err == nil {
		defer theirOut.Close()
		c.process, err = launch.Place.Start(ctx, plug.Command{Args: args, Mark: launch.Mark, Stdin: theirIn, Stdout: theirOut, Stderr: c.stderr})
	}
	if err != nil {
		_, _ = stdin.Close(), stdout.Close()
		return err
	}
	c.stdin, c.lines = stdin, newLineReader(stdout, c.stderr)
	c.conn = acp.NewConnection(c.handle, stdin, c.lines)
	c.conn.SetLogger(slog.New(slog.DiscardHandler)) // It would log whole lines of the session.
	close(c.lines.open)
	go c.supervise(launch.Abort, stdout)
	return nil
}

// supervise kills the agent's children as soon as it is gone, since they can keep its pipes open.
func (c *client) supervise(abort <-chan struct{}, stdout *os.File) {
	select {
	case <-c.process.Done():
	case <-abort:
	case <-c.conn.Done():
		closedWithin(exitTimeout, c.process.Done())
	}
	c.process.Kill()
	_ = c.stdin.Close()
	closedWithin(exitTimeout, c.conn.Done())
	_ = stdout.Close()
	c.lines.drain(exitTimeout) // Log what it sent last before the error.
	close(c.dead)
}

func closedWithin(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

func (c *client) kill() {
	c.process.Kill()
	<-c.dead
}

// Alive implements agent.Agent.
func (c *client) Alive() bool {
	select {
	case <-c.conn.Done():
		return false
	case <-c.process.Done():
		return false
	default:
		return true
	}
}

// Close implements agent.Agent. An agent that exits by itself carries its total
// cost over to its next process, and one that is killed starts again from zero.
func (c *client) Close(ctx context.Context) {
	_ = c.stdin.Close()
	select {
	case <-c.process.Done():
		if c.process.Err() == nil && c.remembered {
			c.mu.Lock()
			c.memory.Reported = c.reported
			c.report.Remember(c.memory)
			c.mu.Unlock()
		}
	case <-time.After(exitTimeout):
	case <-ctx.Done():
	}
	c.kill()
	c.endTurn(true) // Log any call that it announced after its last turn.
}
