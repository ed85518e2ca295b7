package decisions_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func decision(action model.Action, call, rule string, err error) decisions.Decision {
	return decisions.Of(model.Command{Action: action, Call: call, Rule: rule}, wiretest.Row("s", "running"), err, "operator", wiretest.Epoch)
}

func TestAuthorsFollowTheLogAndCountOnlyVerdictsThatWereTaken(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	var authors decisions.Authors
	add := func(d decisions.Decision) string {
		testkit.Must(t, decisions.Append(path, d))
		testkit.Must(t, authors.Follow(path))
		return authors.GivenBy(model.SessionKey{ID: "s"}, d.Call).String()
	}
	testkit.Must(t, authors.Follow(path))
	testkit.Equal(t, add(decision(model.ActionAllow, "a", "tests", errors.New("500"))), "")
	testkit.Equal(t, add(decision(model.ActionAllow, "a", "tests", model.ErrAnsweredElsewhere)), "")
	testkit.Equal(t, add(decision(model.ActionDeny, "a", "", nil)), "operator")
	testkit.Equal(t, add(decision(model.ActionAllow, "b", "tests", nil)), `rule "tests"`)
	// A custom call's result is no verdict.
	testkit.Equal(t, add(decision(model.ActionResult, "b", "", nil)), `rule "tests"`)
	testkit.Must(t, os.Remove(path))
	testkit.Equal(t, add(decision(model.ActionAllow, "c", "", nil)), "operator")
	testkit.Equal(t, authors.GivenBy(model.SessionKey{ID: "another"}, "c").String(), "")
}

func TestWriterLosesNothingWhileTheLogCannotBeWritten(t *testing.T) {
	log := decisions.Writer{Path: filepath.Join(t.TempDir(), "log")}
	testkit.Must(t, os.Mkdir(log.Path, 0o700))
	if log.Check() == nil || log.Write(decision(model.ActionAllow, "a", "", nil)) == nil {
		t.Fatal("a directory was taken for the log")
	}
	testkit.Must(t, os.Remove(log.Path))
	testkit.Must(t, log.Check())
	all, _ := read(t, log.Path, time.Time{})
	testkit.Equal(t, len(all), 1)
	left, _ := os.ReadDir(filepath.Dir(log.Path))
	testkit.Equal(t, len(left), 1)
}
