package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/client"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// Foretell asks a runner what ending a session would remove and keep. Where it cannot say, the answer's Unknown has why.
func (b *Board) Foretell(ctx context.Context, key model.SessionKey) model.Ending {
	s := b.session(key)
	if s == nil {
		return model.Ending{Unknown: []string{"the session is not on the board"}}
	}
	return s.foretell(ctx)
}

func (s *session) foretell(ctx context.Context) (ending model.Ending) {
	raw, err := s.src.routes.Call(ctx, client.Request{Turn: s.src.operatorTurn(), Path: client.SessionPath(s.id, "/ending")})
	if err == nil {
		err = json.Unmarshal(raw, &ending)
	}
	if err != nil {
		return model.Ending{Unknown: []string{"the runner did not say: " + err.Error()}}
	}
	return ending
}

// endOrErase returns what was kept on purpose. A teardown that fails is an error, after which nothing is erased.
func (s *session) endOrErase(ctx context.Context, cmd model.Command, row *model.Row) (kept string, err error) {
	if none, is := s.src.routes.(noRoutes); is {
		return "", none.refuse() // Before the interrupt, which it would take.
	}
	erases := cmd.Action == model.ActionDelete
	if !erases || row.State != model.Terminated || row.Can(model.RunEnvironment) {
		if err := s.end(ctx, row, cmd.Force && row.Can(model.RunEnvironment)); err != nil {
			return "", err
		}
	}
	environment, err := s.awaitTeardown(ctx)
	if err != nil {
		return "", err
	}
	left := []string{environment.LeftBehind()}
	if erases && row.Can(model.RunEnvironment) {
		if transcript := s.foretell(ctx).AgentKeeps; transcript != "" {
			left = append(left, "the agent keeps "+transcript)
		}
	}
	if erases {
		err = s.erase(ctx)
	}
	return strings.Join(slices.DeleteFunc(left, func(text string) bool { return text == "" }), "; "), err
}

// awaitTeardown follows a runner's hooks, which may go on after it has answered.
func (s *session) awaitTeardown(ctx context.Context) (model.Environment, error) {
	environment := look(s, (*watched.Session).Object).Environment
	for environment.Ending {
		if !sleep(ctx, s.src.board.options.pace.list, nil) {
			return environment, &model.TeardownError{Cause: "it is still " + s.row().Reason}
		}
		if err := s.fetchObject(ctx, s.src.operatorTurn()); errors.Is(err, errGone) {
			return environment, nil
		}
		environment = look(s, (*watched.Session).Object).Environment
	}
	if failures := environment.Failures(); failures != "" {
		return environment, &model.TeardownError{Cause: failures, CanRetry: environment.CanRetry()}
	}
	return environment, nil
}

// end interrupts a session that runs, then archives it. The platform refuses
// that until a moment after the session has gone idle.
func (s *session) end(ctx context.Context, row *model.Row, force bool) error {
	var body any
	if force {
		body = wire.ArchiveRequest{Force: true}
	}
	// While a workflow run is open the archive is sure to be refused, so an interrupt would only do harm.
	runs, interrupted := (row.State.Busy() || isRunning(row.Status)) && row.OpenRuns == 0, false
	deadline := time.Now().Add(archiveTimeout)
	for failures := 0; ; failures++ {
		if runs && !interrupted {
			_, err := s.send(ctx, wire.Interrupt())
			if err != nil && client.KindOf(err) != client.Refused {
				return err
			}
			interrupted = true
		}
		err := s.post(ctx, "/archive", body)
		if client.CodeOf(err) == workflowRunOpen {
			return fmt.Errorf("a workflow run is still open, and a session cannot be ended until its runs have: %w", err)
		}
		if kind := client.KindOf(err); kind != client.Refused && kind != client.Outage {
			return err
		}
		if s.fetchObject(ctx, s.src.operatorTurn()) == nil {
			object := look(s, (*watched.Session).Object)
			if object.Archived {
				return nil
			}
			runs = isRunning(object.Status)
		}
		refusedAtRest := !runs && !interrupted && failures >= pageRetries
		if time.Now().After(deadline) || refusedAtRest || !s.src.backOff(ctx, min(failures, archiveDoublings)) {
			return err
		}
	}
}

func isRunning(status model.SessionStatus) bool {
	return status == model.StatusRunning || status == model.StatusRescheduling
}

func (s *session) erase(ctx context.Context) error {
	_, err := s.src.routes.Call(ctx, client.Request{Turn: s.src.operatorTurn(), Method: http.MethodDelete, Path: client.SessionPath(s.id, "")})
	if err == nil {
		s.update((*watched.Session).MarkDeleted)
	}
	return err
}
