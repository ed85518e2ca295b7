//go:build unix

package main

import (
	"testing"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/inbox"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// diskPlug says what its teardown does. That waits while the file "hang" is there, and fails while "busy" is.
const diskPlug = `case $1 in
start) echo '{"answers": ["foretell"]}' ;;
foretell) echo '{"removes": ["the scratch disk"], "keeps": ["its backup"]}' ;;
teardown)
	while [ -e hang ]; do sleep 0.02; done
	if [ -e busy ]; then echo "the disk is busy" >&2; exit 1; fi
	echo '{"left": "the backup is kept"}' ;;
esac`

func withDisk(t *testing.T) (*script, rt.Session) {
	t.Parallel()
	testkit.Binary(t, "blaiseboard/cmd/blaiseboard")
	s := &script{Project: rt.NewProject(t, "setup: [{use: 'blaise:disk'}]")}
	s.Script("blaise-plug-disk", diskPlug)
	session := s.Listen().New(0)
	session.Say("hello", model.Finished)
	return s, session
}

func TestAnEndSaysWhatGoesAndFailsWithItsTeardown(t *testing.T) {
	s, session := withDisk(t)
	id := session.ID
	testkit.Contains(t, s.sh(2, "end "+id), "It removes the scratch disk. It keeps its backup.")
	testkit.Contains(t, s.sh(2, "delete "+id), "The agent keeps its own transcript")
	s.Write("busy", "")
	for _, line := range []string{"end --yes ", "delete --yes "} {
		testkit.Contains(t, s.sh(1, line+id), "the teardown of blaise:disk failed", "the disk is busy", "try once more", "--force")
	}
	testkit.Contains(t, s.sh(0, "ls"), id)
	s.Run(0, "rm", "busy")
	testkit.Contains(t, s.sh(0, "end --yes "+id), "ended "+id, "the backup is kept")
	testkit.Contains(t, s.sh(0, "delete --yes "+id), "deleted "+id, "the agent keeps its own transcript")
}

func TestATeardownThatFailsLateIsInTheInboxUntilItIsGivenUp(t *testing.T) {
	s, session := withDisk(t)
	board, err := feed.New(feed.Options{Sources: []feed.Source{{Name: "shop", URL: session.URL, Key: session.Token}}})
	testkit.Must(t, err)
	defer board.Close()
	view := board.View()
	board.Start()
	row := &model.Row{}
	shows := func(reason string, items int) {
		t.Helper()
		testkit.Eventually(t, "the board says "+reason, func() bool {
			for _, changed := range view.Update().Rows {
				row = changed
			}
			return row.Reason == reason && len(inbox.Items(nil, row, time.Now(), 0)) == items
		})
	}
	shows("ended its turn", 0)
	s.Write("hang", "")
	s.Write("busy", "")
	end := s.Command(t.Context(), "blaiseboard", "end", "--yes", session.ID)
	testkit.Must(t, end.Start())
	shows("ending: in the teardown hook of blaise:disk", 0)
	s.Run(0, "rm", "hang")
	shows("the teardown of blaise:disk failed: exit status 1: the disk is busy", 1)
	_ = end.Wait()
	testkit.Equal(t, end.ProcessState.ExitCode(), 1)
	testkit.Contains(t, s.sh(0, "end --yes --force "+session.ID), "was given up")
	shows("archived: the teardown of blaise:disk was given up: exit status 1: the disk is busy", 0)
}
