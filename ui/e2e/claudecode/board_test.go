//go:build realagents

package claudecode

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/local/presence"
	"blaiseboard/internal/testkit"
	"blaiseboard/ui/internal/termtest"
)

func (r *rig) openBoard(width, height int) *termtest.Terminal {
	cmd := exec.Command(testkit.Binary(r.t, "blaiseboard/cmd/blaiseboard"))
	cmd.Dir, cmd.Env = r.project, []string{"HOME=" + r.home}
	return termtest.Start(r.t, cmd, width, height)
}

func TestRealAgentClaudeCodeOutlivesAKilledBoardAndCannotAnswerItself(t *testing.T) {
	r := newRig(t)
	r.connect()
	r.start(nil)
	board := r.openBoard(80, 24)
	board.See("shop")
	const focusIn = "\x1b[I"
	board.Send(focusIn)
	testkit.Eventually(t, "the person is seen", func() bool { return presence.Anyone(r.state) })
	r.delegate("hidden")
	s := r.waits(1)

	program := testkit.Binary(t, "blaiseboard/cmd/blaiseboard")
	r.play(bash(fmt.Sprintf("env -i HOME=\"$HOME\" %s allow %s %s > refusal 2>&1; echo ended >> refusal", program, s.ID, s.Waits[0].ID)))
	testkit.Must(t, r.answer(r.waits(2), 1, allow))
	testkit.Eventually(t, "the agent has tried", func() bool { return strings.Contains(r.file("refusal"), "ended") })
	testkit.Contains(t, r.file("refusal"), agent.ErrOwnProcess.Error())

	board.Close()
	r.choose(yes, "echo hidden")
	r.told("hidden")
	testkit.Equal(t, r.file("hidden"), "hidden\n")
}
