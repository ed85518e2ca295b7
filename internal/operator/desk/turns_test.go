package desk_test

import (
	"testing"
	"time"

	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// endedTurn is a session that a terminal holds, whose turn ended before the desk was first used.
func endedTurn(id string) *model.Row {
	r := wiretest.Row(id, "running", "says Shall I merge it?", "idle end_turn")
	r.Local, r.Since = &model.Local{Status: model.LocalIdle}, time.Now().Add(-time.Minute)
	return r
}

func TestYourTurnRingsOnceAndReachesScriptsOnlyOnRequest(t *testing.T) {
	needSh(t)
	out, row := testkit.Write(t, "out", ""), endedTurn("a")
	options := desk.Options{MarksPath: marksFile(t), Command: "cat >> '" + out + "'"}
	r := startPrinting(t, options)
	r.show(row)
	r.expect(&r.alerts, "title of a: your turn: Shall I merge it?")
	r.show(asking("b", "ls"))
	r.expect(&r.printed, "call b")
	testkit.Contains(t, lines(t, out, 1)[0], `"kind":"call"`)
	r.expect(&r.alerts, "title of a: your turn: Shall I merge it?", "title of b: needs action: bash: ls")
	testkit.Must(t, r.stop())

	options.TellTurns = true
	r = startPrinting(t, options)
	read := endedTurn("read")
	r.See(read)
	r.show(read, row)
	r.expect(&r.printed, "turn a")
	testkit.Contains(t, lines(t, out, 2)[1], `"kind":"turn"`, `"state":"finished"`, `"text":"Shall I merge it?"`)
	r.expect(&r.alerts)
}
