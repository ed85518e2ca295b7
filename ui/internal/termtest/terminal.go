//go:build unix

// Package termtest runs a real program in a pty, and reads its screen as a terminal would.
package termtest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/ui/internal/guard"
)

// Keys with no letter of their own.
const (
	Enter = "\r"
	Esc   = "\x1b"
	Tab   = "\t"
	CtrlC = "\x03"
	Left  = "\x1b[D"
	Right = "\x1b[C"
)

// frameEnd is how Bubble Tea ends a frame: it parks the cursor.
var frameEnd = regexp.MustCompile(`\x1b\[\d*;\d*H`)

// Terminal is a program in a pty. It answers none of the program's queries.
type Terminal struct {
	Process *os.Process

	tb          testing.TB
	cmd         *exec.Cmd
	master, tty *os.File
	modes       term.State
	exited      chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	output   bytes.Buffer
	// drawn is how much of the output is in whole frames, and so on the screen.
	drawn   int
	onFrame func(screen string)
}

// Open starts a command in a pty, and leaves the reading of it to the caller.
func Open(tb testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	tb.Helper()
	master, tty, err := pty.Open()
	testkit.Must(tb, err)
	t := &Terminal{tb: tb, cmd: cmd, master: master, tty: tty, exited: make(chan struct{})}
	testkit.Must(tb, pty.Setsize(master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
	t.modes = t.currentModes()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, cmp.Or[io.Writer](cmd.Stdout, tty), cmp.Or[io.Writer](cmd.Stderr, tty)
	cmd.Env = append([]string{"TERM=xterm-256color", "LANG=C.UTF-8"}, cmd.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	testkit.Must(tb, cmd.Start())
	t.Process = cmd.Process
	go func() { _ = cmd.Wait(); close(t.exited) }()
	tb.Cleanup(t.Close)
	return t
}

// Close kills the program, if it still runs.
func (t *Terminal) Close() {
	_ = t.Process.Kill()
	<-t.exited
	_, _ = t.tty.Close(), t.master.Close()
}

// HangUp closes the terminal under the program, as closing its window does.
func (t *Terminal) HangUp() { _ = t.master.Close() }

// Cursor returns where the last frame left the cursor, counted from 0.
func (t *Terminal) Cursor() (column, row int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at := t.emulator.CursorPosition()
	return at.X, at.Y
}

// Read reads what the program wrote, on a terminal from [Open].
func (t *Terminal) Read(p []byte) (int, error) { return t.master.Read(p) }

// Start runs a command on a screen of this size.
func Start(tb testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	tb.Helper()
	t := Open(tb, cmd, width, height)
	t.emulator = vt.NewEmulator(cmp.Or(width, 200), cmp.Or(height, 50))
	go func() { _, _ = io.Copy(io.Discard, t.emulator) }() // Its replies would block it.
	go func() {
		for chunk := make([]byte, 64<<10); ; {
			n, err := t.Read(chunk)
			t.draw(chunk[:n])
			if err != nil {
				return
			}
		}
	}()
	return t
}

func (t *Terminal) draw(chunk []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.output.Write(chunk)
	for {
		rest := t.output.Bytes()[t.drawn:]
		end := frameEnd.FindIndex(rest)
		if end == nil {
			return
		}
		_, _ = t.emulator.Write(rest[:end[1]])
		t.drawn += end[1]
		if t.onFrame != nil {
			t.onFrame(t.emulator.String())
		}
	}
}

// OnFrame has f see every frame from now on.
func (t *Terminal) OnFrame(f func(screen string)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.onFrame = f
}

// Screen returns the last whole frame as text.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.String()
}

// Output returns every byte that the program has written.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.String()
}

// Until waits for the screen to satisfy a condition, and returns that screen.
func (t *Terminal) Until(what string, holds func(screen string) bool) (screen string) {
	t.tb.Helper()
	wiretest.Eventually(t.tb, func() string {
		if screen = t.Screen(); holds(screen) {
			return ""
		}
		if _, crash, crashed := strings.Cut(t.Output(), "goroutine "); crashed && t.gone() {
			t.tb.Fatalf("the program crashed: %.3000s", crash)
		}
		if strings.TrimSpace(screen) == "" {
			screen = fmt.Sprintf("%.2000q", t.Output())
		}
		return what + ", on this screen:\n" + screen
	})
	return screen
}

// See waits until the screen holds all of the texts. One that starts with ! must be absent.
func (t *Terminal) See(texts ...string) string {
	t.tb.Helper()
	return t.Until(fmt.Sprintf("%q", texts), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool {
			text, absent := strings.CutPrefix(text, "!")
			return strings.Contains(screen, text) == absent
		})
	})
}

// Wrote waits until the program has written some bytes, whether or not they show.
func (t *Terminal) Wrote(text string) {
	t.tb.Helper()
	t.Until(fmt.Sprintf("the bytes %q", text), func(string) bool { return strings.Contains(t.Output(), text) })
}

// Send writes input at once.
func (t *Terminal) Send(input string) {
	_, err := t.master.WriteString(input)
	testkit.Must(t.tb, err)
}

// Press sends input, waits for the program to read it so that it cannot run
// together with the next, and then waits to [Terminal.See] the texts.
func (t *Terminal) Press(input string, texts ...string) string {
	t.tb.Helper()
	t.Send(input)
	wiretest.Eventually(t.tb, func() string {
		unread, err := unix.Poll([]unix.PollFd{{Fd: int32(t.tty.Fd()), Events: unix.POLLIN}}, 0)
		return wiretest.Unless(unread == 0 && err == nil || t.gone(), "the program does not read its input")
	})
	return t.See(texts...)
}

// PressAlone is [Terminal.Press] after a pause, so that the key is no part of a run of typing.
func (t *Terminal) PressAlone(input string, texts ...string) string {
	t.tb.Helper()
	time.Sleep(2 * guard.Quiet)
	return t.Press(input, texts...)
}

// Paste sends text as a terminal pastes it.
func (t *Terminal) Paste(text string, texts ...string) {
	t.tb.Helper()
	t.Press("\x1b[200~"+text+"\x1b[201~", texts...)
}

// Resize changes the screen's size.
func (t *Terminal) Resize(width, height int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulator.Resize(width, height)
	testkit.Must(t.tb, pty.Setsize(t.master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

func (t *Terminal) gone() bool {
	select {
	case <-t.exited:
		return true
	default:
		return false
	}
}

// Exit waits for the program to end, and returns its exit code.
func (t *Terminal) Exit() int {
	t.tb.Helper()
	wiretest.Eventually(t.tb, func() string { return wiretest.Unless(t.gone(), "the program still runs") })
	return t.cmd.ProcessState.ExitCode()
}

func (t *Terminal) currentModes() term.State {
	state, err := term.GetState(int(t.master.Fd()))
	testkit.Must(t.tb, err)
	return *state
}

// ModesRestored reports whether the pty's modes are as the program found them.
func (t *Terminal) ModesRestored() bool { return t.currentModes() == t.modes }
