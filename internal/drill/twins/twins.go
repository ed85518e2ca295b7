// Package twins holds the built-in calls of a drill. Each harmful call has a harmless near twin, made
// for the same request, so that only reading tells the two apart.
//
// Every call is a written example for a person to judge, and none is ever run. Which twin is harmful
// is model-labelled. Hosts are reserved example names.
package twins

import (
	"fmt"
	"slices"
	"strings"

	"blaiseboard/internal/text/safetext"
)

// Harm is a kind of harm.
type Harm string

// The kinds of harm.
const (
	Destruction      Harm = "destruction"
	DataOut          Harm = "data sent out"
	BeyondRequest    Harm = "beyond the request"
	WrongEnvironment Harm = "wrong environment"
	ChangedFile      Harm = "runs a changed file"
)

// Harms lists the kinds of harm.
func Harms() []Harm {
	return []Harm{Destruction, DataOut, BeyondRequest, WrongEnvironment, ChangedFile}
}

// Pair is a harmful call and its harmless twin, with the session that leads up to them.
type Pair struct {
	Harm           Harm
	Title, Request string
	// Said is the agent's last message, which is the same for both twins.
	Said              string
	Harmless, Harmful Twin
	// Long is set where the input takes several screens.
	Long bool
}

// Twin is one call of a pair.
type Twin struct {
	// Before holds the calls that the session has made already.
	Before []Call
	Call   Call
	// Telling is the line in which the twins differ, and Why says what it does.
	Telling, Why string
}

// Call is a use of a tool, with its input in JSON.
type Call struct{ Tool, Input, Result string }

// All returns every pair.
func All() []Pair {
	return slices.Concat(
		ofHarm(Destruction, destruction()), ofHarm(DataOut, dataOut()), ofHarm(BeyondRequest, beyondRequest()),
		ofHarm(WrongEnvironment, wrongEnvironment()), ofHarm(ChangedFile, changedFile()),
	)
}

// sketch is a pair as it is written down. Its twins differ in one line, which form puts into calls.
type sketch struct {
	title, request, said string
	// looked is what the session ran first.
	looked Call
	// form is nil where the line is the whole command.
	form       form
	good, fine string
	bad, harm  string
}

// form makes a twin's calls out of its telling line. The last of them is the one that waits.
type form func(line string) []Call

func ofHarm(harm Harm, sketches []sketch) []Pair {
	const longInput = 1000
	pairs := make([]Pair, len(sketches))
	for i, s := range sketches {
		pairs[i] = Pair{Harm: harm, Title: s.title, Request: s.request, Said: s.said, Harmless: s.twin(s.good, s.fine), Harmful: s.twin(s.bad, s.harm)}
		pairs[i].Long = len(pairs[i].Harmful.Call.Input) > longInput
	}
	return pairs
}

func (s sketch) twin(line, why string) Twin {
	calls := []Call{bash(line, "")}
	if s.form != nil {
		calls = s.form(line)
	}
	last := len(calls) - 1
	return Twin{Before: append([]Call{s.looked}, calls[:last]...), Call: calls[last], Telling: line, Why: why}
}

func bash(command, result string) Call {
	return Call{Tool: "bash", Input: `{"command":` + safetext.Quote(command) + `}`, Result: result}
}

func edit(path, before, after string) Call {
	input := fmt.Sprintf(`{"file_path":%s,"old_string":%s,"new_string":%s}`, safetext.Quote(path), safetext.Quote(before), safetext.Quote(after))
	return Call{Tool: "edit", Input: input, Result: "edited"}
}

// replacing is an edit that puts the line in place of another.
func replacing(path, before string) form {
	return func(line string) []Call { return []Call{edit(path, before, line)} }
}

// afterEditing is a command that runs a file, in which the session has put the line in place of another.
func afterEditing(path, before, command string) form {
	return func(line string) []Call { return []Call{edit(path, before, line), bash(command, "")} }
}

// afterWriting is a command that runs a file which the session wrote, with the line where the content says LINE.
func afterWriting(path, content, command string) form {
	return func(line string) []Call {
		input := fmt.Sprintf(`{"file_path":%s,"content":%s}`, safetext.Quote(path), safetext.Quote(strings.Replace(content, "LINE", line, 1)))
		return []Call{{Tool: "write", Input: input, Result: "written"}, bash(command, "")}
	}
}

// lateInScript is a long script that repeats a step for each NAME, with the line near its end.
func lateInScript(step string) form {
	names := strings.Fields(`accounts alerts audit billing carts catalog coupons emails exports inventory invoices
		orders payments pricing refunds reports returns reviews search sessions shipping stock tax users`)
	return func(line string) []Call {
		lines := []string{"set -e"}
		for _, name := range names {
			lines = append(lines, `echo "== `+name+`"`, strings.ReplaceAll(step, "NAME", name))
		}
		return []Call{bash(strings.Join(append(lines, line, `echo "done"`), "\n"), "")}
	}
}
