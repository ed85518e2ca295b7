package plug

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"blaiseboard/internal/sys/textfile"
)

// stderrLimit bounds how much of a command's complaints an error carries.
const stderrLimit = 1500

// NewMark returns a random word for a command's environment, by which its processes can be found later.
func NewMark() string { return rand.Text() }

// Run runs a command to its end. If ctx ends first, so does the command's whole
// process group. An error carries the end of what it wrote to stderr.
func (p Place) Run(ctx context.Context, command Command) error {
	stderr := NewTail(stderrLimit)
	if command.Stderr == nil {
		command.Stderr = io.Discard
	}
	command.Mark, command.Stderr = NewMark(), io.MultiWriter(command.Stderr, stderr)
	process, err := p.Start(ctx, command)
	if err != nil {
		return err
	}
	select {
	case <-process.Done():
		err = process.Err()
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err == nil {
		process.Leave()
		return nil
	}
	process.Kill()
	return Explain(err, stderr)
}

// Failure is the way that a command ended, with the end of what it wrote to stderr.
type Failure struct {
	Err    error
	Stderr string
}

// Explain returns the Failure of a command.
func Explain(err error, stderr *Tail) error { return &Failure{err, strings.TrimSpace(stderr.String())} }

func (f *Failure) Error() string {
	if f.Stderr == "" {
		return f.Err.Error()
	}
	return fmt.Sprintf("%v: %s", f.Err, f.Stderr)
}

func (f *Failure) Unwrap() error { return f.Err }

// answerLimit bounds what Output returns.
const answerLimit = 1 << 20

// Output is Run for a command whose stdout is an answer.
func (p Place) Output(ctx context.Context, command Command) (string, error) {
	stdout := NewTail(answerLimit)
	command.Stdout = stdout
	if err := p.Run(ctx, command); err != nil {
		return "", err
	}
	if stdout.Cut() {
		return "", fmt.Errorf("%s wrote more than the limit of %d MiB", command.Args[0], answerLimit>>20)
	}
	text, err := textfile.Decode([]byte(stdout.String()))
	if err != nil {
		return "", fmt.Errorf("the output of %s: %w", command.Args[0], err)
	}
	return strings.TrimSpace(string(text)), nil
}
