// Package form puts an agent's form (elicitation/create) to the operator, one field at a time.
package form

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// Action is how a form, or one of its questions, ended.
type Action string

// The actions.
const (
	Accept  Action = "accept"
	Decline Action = "decline"
	Cancel  Action = "cancel"
)

// Response is what the agent gets.
type Response struct {
	Action  Action                     `json:"action"`
	Content map[string]json.RawMessage `json:"content,omitempty"`
}

// Asker puts one question to the operator, and waits without limit.
type Asker func(agent.Call) (wire.Event, Action)

// Question is the input of a call that stands for one step of a form.
type Question struct {
	Question string `json:"question"`
	URL      string `json:"url,omitempty"`
	Field    string `json:"field,omitempty"`
	About    string `json:"about,omitempty"`
	Choice   string `json:"this_choice,omitempty"`
	// AnswerWith is set where the answer is typed. Problem says what was wrong with the last one.
	AnswerWith string   `json:"answer_with,omitempty"`
	Problem    string   `json:"problem,omitempty"`
	Answers    []string `json:"your_answers,omitempty"`
}

// Call returns the question as a call. With no options, it waits for a result that is typed.
func (q Question) Call(options []model.Option) agent.Call {
	input, _ := wire.Encode(q)
	return agent.Call{Tool: "question", Input: input, Options: options, Custom: len(options) == 0}
}

// IsKnown reports whether a form is of a mode that can be shown. Any other must be declined.
func IsKnown(params gjson.Result) bool {
	return slices.Contains([]string{"", "form", "url"}, params.Get("mode").String())
}

const sendID = "send"

var reviewOptions = []model.Option{{ID: sendID, Name: "Send these answers"}, {ID: "again", Name: "Answer again"}}

// Fill asks for each field. Answers are reviewed before they are sent, unless one pick was all.
func Fill(params gjson.Result, ask Asker) Response {
	head := Question{Question: params.Get("message").Str, URL: params.Get("url").Str}
	for {
		f := &filling{asker: ask, action: Accept}
		content, answers := f.fillAll(head, params.Get("requestedSchema"))
		review := head
		review.Answers = answers
		send := true
		switch {
		case f.questions == 0:
			f.pick(head, []model.Option{{ID: string(Accept), Name: "Accept"}})
		case f.questions > 1 || f.typed:
			send = f.pick(review, reviewOptions).ID == sendID
		}
		if f.action != Accept {
			return Response{Action: f.action}
		}
		if send {
			return Response{Action: Accept, Content: content}
		}
	}
}

// filling is one pass through a form.
type filling struct {
	asker Asker
	// action stays Accept for as long as the operator answers.
	action    Action
	questions int
	typed     bool
	// settled is set where the last field was answered by a choice that needs no more words.
	settled bool
}

func (f *filling) fillAll(head Question, schema gjson.Result) (content map[string]json.RawMessage, answers []string) {
	content = map[string]json.RawMessage{}
	required := schema.Get("required").Array()
	for key, property := range schema.Get("properties").ForEach {
		question := head
		question.Field = cmp.Or(property.Get("title").Str, key.Str)
		question.About = property.Get("description").Str
		isRequired := slices.ContainsFunc(required, func(name gjson.Result) bool { return name.Str == key.Str })
		if value := f.fill(question, property, isRequired); value != nil {
			content[key.Str] = value
			answers = append(answers, question.Field+": "+gjson.ParseBytes(value).String())
		}
	}
	return content, answers
}

// ask puts one question, unless an earlier one has ended the form.
func (f *filling) ask(question Question, options []model.Option) wire.Event {
	var answer wire.Event
	if f.action == Accept {
		f.questions++
		answer, f.action = f.asker(question.Call(options))
	}
	return answer
}

func (f *filling) pick(question Question, options []model.Option) model.Option {
	picked := f.ask(question, options).Option
	if i := slices.IndexFunc(options, func(option model.Option) bool { return option.ID == picked }); i >= 0 {
		return options[i]
	}
	return model.Option{}
}

func (f *filling) typeIn(question Question) string {
	f.typed = true
	return strings.TrimSpace(wire.Words(f.ask(question, nil).Content))
}
