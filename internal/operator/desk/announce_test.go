package desk_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/notices"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// inVirtualTime runs a test whose desks wait on a clock that costs nothing.
func inVirtualTime(t *testing.T, test func(t *testing.T)) {
	t.Parallel()
	synctest.Test(t, test)
}

func sessionsIn(told []string) string { return gjson.Get(strings.Join(told, ""), "..#.session").Raw }

func TestACommandThatFailsIsTriedAgainAndHoldsUpNoOtherItem(t *testing.T) {
	needSh(t)
	out := testkit.Write(t, "out", "")
	// It fails the first time, and always for one session.
	r := start(t, desk.Options{Command: fmt.Sprintf(`mkdir '%s.failed' && exit 1; grep -v never >>'%[1]s'`, out)})
	r.show(asking("a", "ls"), asking("b", "never"), asking("c", "ls"))
	testkit.Equal(t, sessionsIn(lines(t, out, 2)), `["c","a"]`)
}

func TestANoticeIsDroppedOnceItsCallIsAnswered(t *testing.T) {
	needSh(t)
	out := testkit.Write(t, "out", "")
	r := start(t, desk.Options{Command: fmt.Sprintf(`cat >>'%s'; until test -e '%[1]s.go'; do sleep 0.05; done`, out)})
	var waiting, answered []*model.Row
	for i := range 19 {
		waiting, answered = append(waiting, asking(fmt.Sprint("s", 10+i), "ls")), append(answered, wiretest.Row(fmt.Sprint("s", 10+i), "idle end_turn"))
	}
	r.show(waiting...)
	lines(t, out, 1)
	r.show(append(answered, asking("the real one", "make"))...)
	testkit.Must(t, os.WriteFile(out+".go", nil, 0o600))
	testkit.Equal(t, sessionsIn(lines(t, out, 2)), `["s10","the real one"]`)
}

func TestNoticesNeverRewriteTheMarks(t *testing.T) {
	t.Parallel()
	options := desk.Options{MarksPath: marksFile(t), Sources: theSource}
	r := startPrinting(t, options)
	before, err := os.Stat(options.MarksPath)
	testkit.Must(t, err)
	var rows []*model.Row
	var want []string
	for i := range 300 {
		rows, want = append(rows, asking(fmt.Sprint(100+i), "make")), append(want, fmt.Sprint("call ", 100+i))
	}
	r.show(rows...)
	r.expect(&r.printed, want...)
	testkit.Must(t, r.stop())
	after, err := os.Stat(options.MarksPath)
	testkit.Must(t, err)
	testkit.Equal(t, os.SameFile(before, after) && before.ModTime().Equal(after.ModTime()), true)
}

func TestADeskThatReachesNobodyKeepsNoOtherFromRinging(t *testing.T) {
	for name, alert := range map[string]func(stuck chan struct{}) error{
		"gone":  func(chan struct{}) error { return errors.New("input/output error") },
		"stuck": func(stuck chan struct{}) error { <-stuck; return nil },
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T) {
				stuck := make(chan struct{})
				defer close(stuck)
				options := desk.Options{MarksPath: marksFile(t), Sources: theSource, Rules: []rules.Rule{allowLs}}
				mute := options
				mute.Alert = func(string) error { return alert(stuck) }
				first := start(t, mute)
				first.show(asking("a", "make"))
				second := start(t, options)
				second.show(asking("a", "make"))
				second.expect(&second.alerts, "title of a: needs action: bash: make")
				first.show(asking("b", "ls"))
				first.expect(&first.commands, "allow b c by list:")
				testkit.Must(t, first.stop())
			})
		})
	}
}

func TestADeskThatStepsAsideIsStoodInForAtOnce(t *testing.T) {
	inVirtualTime(t, func(t *testing.T) {
		options := desk.Options{MarksPath: marksFile(t), Sources: theSource}
		first := start(t, options)
		first.show()
		second := start(t, options)
		second.show()
		testkit.Equal(t, [2]bool{first.Acts("test"), second.Acts("test")}, [2]bool{true, false})
		resume := first.StepAside()
		time.Sleep(2 * time.Second)
		testkit.Equal(t, [2]bool{first.Acts("test"), second.Acts("test")}, [2]bool{false, true})
		resume()
		testkit.Must(t, second.stop())
		testkit.Eventually(t, "the first acts again", func() bool { return first.Acts("test") })
	})
}

func TestEachOutageOfASourceIsAnnouncedOnce(t *testing.T) {
	inVirtualTime(t, func(t *testing.T) {
		options := desk.Options{MarksPath: marksFile(t), Sources: theSource}
		var rung atomic.Int32
		options.Alert = func(text string) error {
			testkit.Equal(t, text, "test: cannot be read: bad key")
			rung.Add(1)
			return nil
		}
		desks := []*rig{start(t, options), start(t, options)}
		for outage := range int32(2) {
			for i, r := range desks {
				blind := model.Blindness{Cause: "bad key", Since: time.Now().Add(-time.Duration(i) * time.Second)}
				r.locked(func() { r.health = []model.Health{{Name: "test", Problem: "bad key", Blind: blind}} })
			}
			time.Sleep(time.Minute)
			testkit.Equal(t, rung.Load(), outage+1)
			for _, r := range desks {
				r.locked(func() { r.health = nil })
			}
			time.Sleep(time.Minute)
		}
	})
}

func TestASilenceIsAnnouncedWhateverTimeTheSourceHas(t *testing.T) {
	inVirtualTime(t, func(t *testing.T) {
		row := wiretest.Row("s", "running")
		row.LastEvent = time.Now().AddDate(1, 0, 0)
		r := start(t, desk.Options{Silence: time.Minute})
		r.show(row)
		time.Sleep(50 * time.Second)
		r.expect(&r.alerts)
		r.expect(&r.alerts, "title of s: running: running, with no event for 1m")
	})
}

func TestARowThatNeverCatchesUpIsAnnouncedButNotAnswered(t *testing.T) {
	inVirtualTime(t, func(t *testing.T) {
		r := start(t, desk.Options{Rules: []rules.Rule{allowLs}})
		r.show(with(asking("s", "ls"), model.CatchingUp))
		r.expect(&r.alerts, "title of s: needs action: bash: ls")
		r.expect(&r.commands)
	})
}

func TestNoticesAreMaskedBeforeTheyAreCut(t *testing.T) {
	needSh(t)
	const password = "Zq7pL2xV9mK4tR8w"
	for _, masking := range []redact.Policy{{}, {Off: true}} {
		out, printed := testkit.Write(t, "out", ""), make(chan string, 1)
		// The row's gist ends inside the password, before the @ that gives it away.
		row := asking("s", "echo "+strings.Repeat("x", 162)+"; psql postgres://app:"+password+"@db")
		row.Title = "mysql -p" + password
		r := start(t, desk.Options{Command: "cat >>'" + out + "'", Masking: masking, OnNotice: func(w notices.Words) error {
			printed <- w.Title + w.Text
			return nil
		}})
		r.show(row)
		var alert string
		testkit.Eventually(t, "it rings", func() bool {
			r.locked(func() { alert = strings.Join(r.alerts, "") })
			return alert != ""
		})
		for _, said := range []string{lines(t, out, 1)[0], <-printed, alert} {
			if strings.Contains(said, password[:6]) != masking.Off {
				t.Errorf("with %+v a notice says %s", masking, said)
			}
		}
	}
}

func TestFrozenReceiptsOpenWhole(t *testing.T) {
	t.Parallel()
	options := desk.Options{MarksPath: marksFile(t), Sources: theSource}
	testkit.Must(t, os.CopyFS(filepath.Join(filepath.Dir(options.MarksPath), "announced"), os.DirFS("testdata/announced")))
	r := start(t, options)
	r.show(asking("s", "ls"), asking("t", "ls"))
	r.expect(&r.alerts, "title of t: needs action: bash: ls")
}
