//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/internal/text/safetext"
)

// tmux is a real terminal, on a socket of the test's own. Unlike an emulator in Go, it does not share our width tables.
type tmux struct {
	o      *operator
	socket string
}

func startTmux(t *testing.T, o *operator, width, height int, command ...string) tmux {
	if _, err := exec.LookPath("tmux"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("tmux is not installed")
	}
	directory, err := os.MkdirTemp("", "tmux") // A test's own directory is too long for a socket's path.
	testkit.Must(t, err)
	m := tmux{o, filepath.Join(directory, "socket")}
	t.Cleanup(func() {
		_ = m.command("kill-server").Run()
		_ = os.RemoveAll(directory)
	})
	settings := []string{"set", "-g", "status", "off", ";", "set", "-g", "history-limit", "50000", ";"}
	m.run(append(append(settings, "new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height)), command...)...)
	return m
}

func (m tmux) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", m.socket}, args...)...)
	cmd.Env, cmd.Dir = append(slices.Clone(m.o.Env), "LANG=C.UTF-8"), m.o.Dir
	return cmd
}

func (m tmux) run(args ...string) string {
	m.o.T.Helper()
	out, err := m.command(args...).CombinedOutput()
	if err != nil {
		m.o.T.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

// see waits for a text, and returns the screen with all that has scrolled off it.
func (m tmux) see(text string) (screen string) {
	m.o.T.Helper()
	wiretest.Eventually(m.o.T, func() string {
		screen = m.run("capture-pane", "-p", "-S", "-")
		return wiretest.Unless(strings.Contains(screen, text), fmt.Sprintf("no %q in:\n%.3000s", text, screen))
	})
	return screen
}

func TestTmuxDrawsEveryCharacterWithinTheCellsThatWeMeasure(t *testing.T) {
	const width = 80
	o := newOperator(t)
	var all strings.Builder
	for r := range rune(unicode.MaxRune) {
		if unicode.IsPrint(r) && r != ' ' {
			all.WriteString("a" + string(r))
		}
	}
	// Each row is filled to the edge, so one cell too many wraps it.
	var rows []string
	for _, row := range safetext.Wrap(all.String(), width-1) {
		rows = append(rows, safetext.Fit(row.Text, width-1)+"|")
	}
	o.Write("rows.txt", strings.Join(rows, "\n")+"\nthe end\n")
	drawn := strings.Split(startTmux(t, o, width, 24, "cat", "rows.txt", "-").see("the end"), "\n")
	for i, row := range rows {
		if !strings.HasSuffix(drawn[i], "|") {
			t.Fatalf("this row ran past the edge: %+q", row)
		}
		for _, r := range row {
			if !strings.ContainsRune(drawn[i], r) {
				t.Errorf("tmux does not draw %U", r)
			}
		}
	}
}

func TestWideAndJoinedCharactersHideNothingInTmux(t *testing.T) {
	o := newOperator(t)
	samples := []string{"\uff9e", "\u1100", "\u09be", "\uff9e\uff9f", "\u1100\u1101", "क\u09be\u093e", "👍🏽", "🇫🇷", "👨\u200d👩", "⚠\ufe0f", "日本", "e\u0301", "क्", "\u0e01\u0e33"}
	var command strings.Builder
	for i, sample := range samples {
		fmt.Fprintf(&command, "start%d; x %s end%d\n", i, strings.Repeat(sample, 30), i)
	}
	o.host.Add("s", strings.Repeat("👍🏽ｶﾞ", 30), "running", "message "+strings.Repeat("\uff9e\uff9f", 3000),
		`call c1 bash ask {"input":{"command":`+safetext.Quote(command.String())+`}}`, "idle requires_action c1")
	term := startTmux(t, o, 50, 200, "blaiseboard", "--rate", "0")
	term.see("needs action")
	term.run("send-keys", "a")
	screen := term.see(ready)
	if lines := strings.Split(screen, "\n"); !strings.Contains(lines[0], "hosted") || !strings.Contains(lines[199], "y allow") {
		t.Errorf("the frame has moved:\n%s", screen)
	}
	unwrapped := strings.NewReplacer("\n", "", " ", "", "┆", "").Replace(screen)
	for i := range samples {
		if !strings.Contains(unwrapped, fmt.Sprintf("start%d;", i)) || !strings.Contains(unwrapped, fmt.Sprint("end", i)) {
			t.Errorf("the words around %+q are not on this screen:\n%s", samples[i], screen)
		}
	}
}
