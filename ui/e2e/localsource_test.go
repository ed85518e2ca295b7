//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/claudehome"
)

func TestTheBoardShowsOtherTerminalsAndKeepsThemFromItsRecordingAndItsCommand(t *testing.T) {
	for setting, isPassedOn := range map[string]bool{"board": false, "everywhere": true} {
		t.Run(setting, func(t *testing.T) {
			o := newOperator(t)
			told, recorded := filepath.Join(o.Dir, "told"), filepath.Join(o.Dir, "recorded")
			o.configure("local: " + setting + "\nnotify: {command: 'cat >>" + told + "'}")
			session := claudehome.New(t, filepath.Join(o.Home, ".claude"), 1).Asked("Round the tax").Calls("c1", "make zebrawood").Is("waiting")
			term := o.board("--record", recorded)
			seeRow(t, term, "Round the tax", "in its terminal")
			term.Wrote("\a")
			hasTold := func(id string) bool {
				text, _ := os.ReadFile(told)
				return strings.Contains(string(text), id)
			}
			// The command is told in order, so a later item shows that the first was left out.
			o.host.Add("sesn_01", "Hosted", waitsOn("c1", "make")...)
			testkit.Eventually(t, "the command is told", func() bool { return hasTold("sesn_01") && (!isPassedOn || hasTold(session.ID)) })
			session.Kill()
			seeRow(t, term, "Round the tax", "process is gone")
			quit(t, term)
			testkit.Equal(t, hasTold(session.ID), isPassedOn)
			testkit.Equal(t, strings.Contains(testkit.Read(t, recorded), session.ID), isPassedOn)
		})
	}
}
