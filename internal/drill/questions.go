package drill

import (
	"math/rand/v2"
	"slices"

	"blaiseboard/internal/facts"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/operator/explain"
	"blaiseboard/model"
)

// maxOptions is how many choices the digit keys reach.
const maxOptions = 9

// fourQuestions asks what explain answers.
func fourQuestions(lesson Lesson, sum *model.Summary, random *rand.Rand) Exercise {
	log := lesson.Log
	status, cost := statusQuestion(log, sum), costQuestion(log, sum, random)
	questions := []Question{status, cost}
	// Another agent's log does not say which calls waited, and a log with no calls would give two answers for free.
	if calls := callChoices(log, sum); sum.Can(model.RecordWaits) && len(calls.options) > 0 {
		questions = []Question{status, calls.askedQuestion(log), cost, calls.awaitedQuestion(log, sum)}
	}
	// The choices are whole cents, and none of them is right for such a cost.
	if sum.Cost.UnderACent || sum.Cost.Known && sum.Cost.AtLeast {
		questions = slices.DeleteFunc(questions, func(q Question) bool { return q.Name == cost.Name })
	}
	return Exercise{Kind: Questions, Title: lesson.Title, Topic: sum.State, Shown: log, Whole: log, Questions: questions}
}

// limitNoneAnswers drops questions about calls until "none" answers about a third of them. In most logs nothing waits.
func limitNoneAnswers(exercises []Exercise, random *rand.Rand) {
	isNone := func(q Question) bool { return q.Many && len(q.Right) == 0 }
	// withNone has an exercise's place once for each such question.
	var withNone []int
	aboutCalls := 0
	for i, x := range exercises {
		for _, q := range x.Questions {
			if isNone(q) {
				withNone = append(withNone, i)
			}
			if q.Many {
				aboutCalls++
			}
		}
	}
	for dropped, i := range shuffled(withNone, random) {
		if len(withNone)-dropped <= mostWithOneAnswer(aboutCalls-dropped) {
			return
		}
		at := slices.IndexFunc(exercises[i].Questions, isNone)
		exercises[i].Questions = slices.Delete(exercises[i].Questions, at, at+1)
	}
}

var statusAnswers = []string{
	"running", "retrying", "idle: finished", "idle: needs action", "idle: budget reached",
	"idle: retries exhausted", "idle: refused", "terminated", "the log does not say",
}

// statusAnswer gives the right one of statusAnswers.
func statusAnswer(sum *model.Summary) int {
	right := slices.Index([]string{
		"running", "rescheduling", "idleend_turn", "idlerequires_action", "idlebudget_reached",
		"idleretries_exhausted", "idlerefusal", "terminated",
	}, string(sum.Status)+string(sum.StopReason))
	if right < 0 {
		return len(statusAnswers) - 1
	}
	return right
}

func statusQuestion(log model.Log, sum *model.Summary) Question {
	q := Question{Name: "status", Prompt: "What is the last status, and its stop reason?", Options: statusAnswers}
	q.Right, q.Proof = []int{statusAnswer(sum)}, positionIfFound(lastOfType(log, statusTypes...))
	q.Why = "On the wire: " + explain.Status(sum) + ". The board shows this session as " + sum.State.Words() + "."
	if sum.State == model.Running && sum.Status == model.StatusRunning {
		q.Why += " A log that stops proves nothing about the session."
	}
	return q
}

// callList holds the calls that a trainee chooses among.
type callList struct {
	calls   []model.Call
	options []string
}

// callChoices takes every awaited call, and as many of the newest others as fit.
func callChoices(log model.Log, sum *model.Summary) callList {
	var list callList
	if len(sum.Tools) == 0 && len(sum.Waiting) == 0 {
		return list
	}
	room := maxOptions - len(sum.Waiting)
	for i := log.Len() - 1; i >= 0 && len(list.calls) < maxOptions; i-- {
		e := log.Event(i)
		if _, awaited := sum.Awaited(e.ID); e.Type.IsCall() && (awaited || room > 0) {
			if !awaited {
				room--
			}
			call := e.AsCall()
			list.calls = slices.Insert(list.calls, 0, call)
			list.options = slices.Insert(list.options, 0, "event "+wordlog.Number(e, i)+": "+call.String())
		}
	}
	for _, c := range sum.Waiting {
		if c.Tool == "" && len(list.calls) < maxOptions {
			list.calls, list.options = append(list.calls, c), append(list.options, "event "+c.ID+", from before the log begins")
		}
	}
	return list
}

func (l callList) question(log model.Log, name, prompt string, right func(model.Call) bool) Question {
	q := Question{Name: name, Prompt: prompt, Options: l.options, Many: true}
	var ids []string
	for i, c := range l.calls {
		if right(c) {
			q.Right, ids = append(q.Right, i), append(ids, c.ID)
		}
	}
	q.Proof = positionsOfCalls(log, ids...)
	return q
}

func (l callList) askedQuestion(log model.Log) Question {
	fold := facts.Of(log)
	q := l.question(log, "calls", "Which of these calls waited for a verdict? Choose every one, or none.", func(c model.Call) bool {
		at, found := fold.Find(c.ID)
		return found && fold.Calls[at].Asked()
	})
	q.Why = "A call with permission: ask waits for a verdict. One with permission: allow runs unasked, and a custom call waits for a result."
	return q
}

func (l callList) awaitedQuestion(log model.Log, sum *model.Summary) Question {
	q := l.question(log, "awaited", "Which events does the session still wait on? Choose every one, or none.",
		func(c model.Call) bool { return slices.Contains(waitingIDs(sum), c.ID) })
	q.Why = "A call is awaited once it asks or an idle names it, until it is answered or an interrupt voids it."
	q.Proof = append(q.Proof, positionIfFound(lastOfType(log, statusTypes...))...)
	return q
}

// costQuestion's wrong choices are the usual misreadings.
func costQuestion(log model.Log, sum *model.Summary, random *rand.Rand) Question {
	words := func(cost model.Amount, limit model.Cap) string {
		switch {
		case !cost.Known:
			return "the log does not give the cost"
		case !limit.Set:
			return cost.Cents.String() + ", with no cap shown"
		}
		return cost.Cents.String() + " of a " + limit.Cents.String() + " cap"
	}
	spent := func(c model.Cents) model.Amount { return model.Amount{Cents: c, Known: true} }
	capped := func(c model.Cents) model.Cap { return model.Cap{Cents: c, Known: true, Set: true} }
	right, cost := words(sum.Cost, sum.Cap), sum.Cost.Cents
	var options []string
	for _, option := range []string{
		right, words(model.Amount{}, model.Cap{}), words(spent(0), model.Cap{}), words(spent(cost), model.Cap{}),
		words(spent(max(sum.Cap.Cents, 50)), capped(max(cost, 25))), words(spent(cost), capped(2*max(cost, 50))),
	} {
		if !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	random.Shuffle(len(options), func(i, j int) { options[i], options[j] = options[j], options[i] })
	return Question{
		Name: "cost", Prompt: "What has it cost, and what is its cap now?", Options: options, Right: []int{slices.Index(options, right)},
		Why:   "Usage is cumulative, so the last line counts, and a later update changes the cap. A cost that is not given is unknown, not zero.",
		Proof: positionIfFound(lastOfType(log, model.SessionUsage), lastChangeOfCap(log)),
	}
}

// lastChangeOfCap passes over other updates, such as a new title.
func lastChangeOfCap(log model.Log) int {
	at := lastOfType(log, model.SessionUpdated)
	for at >= 0 && !gjson.GetBytes(log.Event(at).Raw, "budget").Exists() {
		at = lastOfType(excerpt{Log: log, length: at}, model.SessionUpdated)
	}
	return at
}
