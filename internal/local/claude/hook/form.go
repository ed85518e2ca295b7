package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"blaiseboard/model"
)

const (
	askTool, planTool = "AskUserQuestion", "ExitPlanMode"
	// mostChoices is Claude Code's own limit on a question's options.
	mostChoices = 4
	noReason    = "The user denied this call."
)

// planOptions have the ids of the modes that they lead to.
var planOptions = []model.Option{
	{ID: "default", Name: "Approve, and ask about each edit"},
	{ID: "acceptEdits", Name: "Approve, and accept its edits"},
}

// form turns answers into the decision that a call needs. Several questions are asked one after another.
type form struct {
	call      call
	questions []question
	answers   []string
}

type question struct {
	Text    string `json:"question"`
	Several bool   `json:"multiSelect"`
	Choices []struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	} `json:"options"`
}

// formOf reports false for questions that are not understood.
func formOf(c call) (*form, bool) {
	if c.Tool != askTool {
		return &form{call: c}, true
	}
	var input struct {
		Questions []question `json:"questions"`
	}
	err := json.Unmarshal(c.Input, &input)
	strange := func(q question) bool {
		return q.Text == "" || len(q.Choices) == 0 || q.Several && len(q.Choices) > mostChoices
	}
	return &form{call: c, questions: input.Questions}, err == nil && len(input.Questions) > 0 && !slices.ContainsFunc(input.Questions, strange)
}

// asking returns what is asked now. A call that takes a plain allow has neither text nor options.
func (f *form) asking() (text string, options []model.Option) {
	switch {
	case f.call.Tool == planTool:
		return "", planOptions
	case len(f.questions) == 0:
		return "", nil
	}
	q := f.questions[len(f.answers)]
	if len(f.questions) == 1 {
		return q.Text, q.options()
	}
	return fmt.Sprintf("%s (%d of %d)", q.Text, len(f.answers)+1, len(f.questions)), q.options()
}

// options lists each choice and, where several may be picked, then each set of them.
func (q question) options() []model.Option {
	var options []model.Option
	for i, choice := range q.Choices {
		options = append(options, model.Option{ID: strconv.Itoa(i + 1), Name: choice.Label, Description: choice.Description})
	}
	for size := 2; q.Several && size <= len(q.Choices); size++ {
		for set := range uint(1) << len(q.Choices) {
			if bits.OnesCount(set) == size {
				options = append(options, together(options[:len(q.Choices)], set))
			}
		}
	}
	return options
}

func together(choices []model.Option, set uint) model.Option {
	var ids, names []string
	for i, choice := range choices {
		if set>>i&1 == 1 {
			ids, names = append(ids, choice.ID), append(names, choice.Name)
		}
	}
	return model.Option{ID: strings.Join(ids, "+"), Name: strings.Join(names, ", ")}
}

// answer takes an answer to what is asked now, if it fits. The decision is nil while there is more to ask.
func (f *form) answer(a answer) (_ *decision, fits bool) {
	_, options := f.asking()
	picked := slices.IndexFunc(options, func(option model.Option) bool { return option.ID == a.Option })
	switch {
	case a.Verdict == model.Deny:
		return &decision{Behavior: "deny", Message: cmp.Or(a.Reason, noReason)}, true
	case a.Verdict != model.Allow:
		return nil, false
	case len(options) == 0:
		return &decision{Behavior: "allow"}, a.Option == ""
	case picked < 0:
		return nil, false
	case f.call.Tool == planTool:
		// With no input, Claude Code ignores the allow of a plan or a question.
		mode := modeChange{Type: "setMode", Mode: a.Option, Destination: "session"}
		return &decision{Behavior: "allow", Input: f.call.Input, Permissions: []modeChange{mode}}, true
	}
	f.answers = append(f.answers, options[picked].Name)
	if len(f.answers) < len(f.questions) {
		return nil, true
	}
	return &decision{Behavior: "allow", Input: f.answeredInput()}, true
}

// answeredInput cannot fail: the input was read as an object, and the rest is strings.
func (f *form) answeredInput() json.RawMessage {
	answers := map[string]string{}
	for i, q := range f.questions {
		answers[q.Text] = f.answers[i]
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(f.call.Input, &fields)
	fields["answers"], _ = json.Marshal(answers)
	input, _ := json.Marshal(fields)
	return input
}
