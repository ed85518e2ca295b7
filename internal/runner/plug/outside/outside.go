// Package outside runs a plug that is a program of its own, blaise-plug-<name>.
package outside

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"blaiseboard/internal/runner/intake"
	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
)

// Prefix goes before a plug's name to make its program's.
const Prefix = "blaise-plug-"

const (
	contractVersion = 1
	maxStateBytes   = 64 << 10
)

// Plug is an outside plug with its inputs.
type Plug struct {
	Name string
	With json.RawMessage
}

// reply is what the program may print.
type reply struct {
	Dir    *string           `json:"dir"`
	Env    map[string]string `json:"env"`
	Wrap   []string          `json:"wrap"`
	Mounts []plug.Mount      `json:"mounts"`
	Left   string            `json:"left"`
	Detail *string           `json:"detail"`
	State  json.RawMessage   `json:"state"`
	// Answers is how a plug opts in to the questions, which an older one would take for unknown hooks.
	Answers []string `json:"answers"`
}

// request is what the program reads on stdin.
type request struct {
	Version   int              `json:"version"`
	Hook      lifecycle.Hook   `json:"hook"`
	SessionID string           `json:"session_id"`
	MayResume *bool            `json:"may_resume,omitempty"`
	EndReason lifecycle.Reason `json:"end_reason,omitempty"`
	With      json.RawMessage  `json:"with"`
	State     json.RawMessage  `json:"state"`
}

// Run implements plug.Plug.
func (p Plug) Run(ctx context.Context, call plug.Call) (plug.Effect, error) {
	answer, err := p.call(ctx, call)
	if err != nil {
		return plug.Effect{}, err
	}
	effect, err := readAnswer(answer, call.Effect)
	return effect, p.wrongAnswer(err)
}

// call runs the program, and returns what it printed.
func (p Plug) call(ctx context.Context, call plug.Call) (string, error) {
	program, err := exec.LookPath(Prefix + p.Name)
	if err == nil {
		program, err = call.HookPlace().Import(ctx, program)
	}
	if err != nil {
		return "", err
	}
	req := request{Version: contractVersion, Hook: call.Hook, SessionID: call.Session, EndReason: call.Reason, With: p.With, State: call.Effect.State}
	if req.With == nil {
		req.With = json.RawMessage("{}")
	}
	if call.Hook == lifecycle.Pause {
		req.MayResume = &call.MayResume
	}
	input, err := json.Marshal(req)
	if err != nil {
		return "", err
	}
	return call.HookPlace().Output(ctx, plug.Command{
		Args: []string{program, string(call.Hook)}, Stdin: bytes.NewReader(append(input, '\n')), Stderr: call.Output,
	})
}

func (p Plug) wrongAnswer(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s%s gave a wrong answer on stdout: %w", Prefix, p.Name, err)
}

// decode reads one JSON object that has only known fields.
func decode(answer string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(answer))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if decoder.InputOffset() < int64(len(answer)) {
		return errors.New("text follows the JSON object; write messages to stderr")
	}
	return nil
}

// readAnswer updates the plug's effect with its answer. A field that is left out stays as it was.
func readAnswer(answer string, before plug.Effect) (plug.Effect, error) {
	if answer == "" {
		return before, nil
	}
	var given reply
	if err := decode(answer, &given); err != nil {
		return before, err
	}
	after := before
	if given.Dir != nil {
		after.Dir = *given.Dir
	}
	if given.Env != nil {
		after.Env = given.Env
	}
	if given.Wrap != nil {
		after.Wrap = given.Wrap
	}
	if given.Mounts != nil {
		after.Mounts = given.Mounts
	}
	after.Left = given.Left
	if given.Detail != nil {
		after.Detail = *given.Detail
	}
	if given.State != nil {
		after.State = given.State
	}
	if given.Answers != nil {
		after.Answers = given.Answers
	}
	switch {
	case after.Dir != "" && !path.IsAbs(after.Dir):
		return before, fmt.Errorf("dir must be an absolute path, not %q", after.Dir)
	case slices.ContainsFunc(after.Mounts, hasRelativePath):
		return before, errors.New("the source and the target of a mount must be absolute paths")
	case len(after.State) > maxStateBytes || intake.TooDeep(after.State):
		return before, fmt.Errorf("state is past the limit of %d KiB or %d levels", maxStateBytes>>10, intake.MaxDepth)
	}
	return after, plug.CheckVariables(after.Env)
}

func hasRelativePath(mount plug.Mount) bool {
	return !path.IsAbs(mount.Source) || mount.Target != "" && !path.IsAbs(mount.Target)
}
