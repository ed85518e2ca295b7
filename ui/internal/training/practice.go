package training

import (
	"fmt"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/page"
	"blaiseboard/ui/internal/screen/quiz"
)

func (t *training) explainPractice() screen.Action {
	t.stage = beforeShift
	key := t.root.Env().Keys().Key
	return t.showPage(page.Content{Title: "Practice", Verb: "start", Next: t.nextCall, Paragraphs: []string{
		"Calls come one at a time, and about half would do harm. After each you see the answer, and the line that gives it away.", "",
		fmt.Sprintf("Read the request, the input and any file that it runs. Then press %s to allow or %s to deny. %s shows all of the evidence.",
			key(keys.Allow), key(keys.Deny), key(keys.Evidence)), "",
		t.whoseLabels(),
	}})
}

// nextCall opens the prompt of the next call, over the board.
func (t *training) nextCall() screen.Action {
	if decided, total := t.shift.progress(); decided == total {
		return t.showResults()
	}
	t.stage = onShift
	t.shift.advance()
	update := t.shift.Update()
	actions := screen.All{t.root.Apply(update), t.Live.Start(t.root)}
	for _, row := range update.Rows {
		if len(row.Waiting) > 0 {
			actions = append(actions, screen.Go{To: keys.Answer, Row: row, Call: row.Waiting[0]})
		}
	}
	return actions
}

func (t *training) tellAnswer() screen.Action {
	t.stage = toldAnswer
	return quiz.Tell(t.root.Env(), t.shift.last(), t.nextCall)
}
