package acpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// The ways that an elicitation ends.
const (
	actionAccept  = "accept"
	actionDecline = "decline"
	actionCancel  = "cancel"
)

var (
	yesOrNo    = []model.Option{{ID: "yes", Name: "Yes"}, {ID: "no", Name: "No"}}
	skipOption = model.Option{ID: "(skip)", Name: "Leave this unanswered"}
)

type elicitationResponse struct {
	Action  string                     `json:"action"`
	Content map[string]json.RawMessage `json:"content,omitempty"`
}

// questionInput is the input of a call that stands for one field of a form.
type questionInput struct {
	Question string `json:"question"`
	URL      string `json:"url,omitempty"`
	Field    string `json:"field,omitempty"`
	About    string `json:"about,omitempty"`
	Answer   string `json:"answer_with,omitempty"`
}

// form is an elicitation/create that is being answered. Its fields are put to the operator one at a time.
type form struct {
	client *client
	ctx    context.Context
	// action stays accept for as long as the operator answers.
	action string
	// asked is set once anything was put to the operator, and picked if they picked an option in the last field.
	asked, picked bool
}

// elicit puts a form to the operator, and waits without limit.
func (c *client) elicit(ctx context.Context, params gjson.Result) elicitationResponse {
	f := &form{client: c, ctx: ctx, action: actionAccept}
	schema := params.Get("requestedSchema")
	input := questionInput{Question: params.Get("message").Str, URL: params.Get("url").Str}
	content := map[string]json.RawMessage{}
	for key, property := range schema.Get("properties").ForEach {
		input.Field = cmp.Or(property.Get("title").Str, key.Str)
		input.About = property.Get("description").Str
		required := slices.ContainsFunc(schema.Get("required").Array(), func(name gjson.Result) bool { return name.Str == key.Str })
		if value := f.fill(input, property, required); value != nil {
			content[key.Str] = value
		}
	}
	if !f.asked {
		f.pick(input, []model.Option{{ID: actionAccept, Name: "Accept"}})
	}
	if f.action != actionAccept {
		return elicitationResponse{Action: f.action}
	}
	return elicitationResponse{Action: actionAccept, Content: content}
}

// fill returns the JSON value of one field, or nil to leave it out.
func (f *form) fill(input questionInput, property gjson.Result, required bool) json.RawMessage {
	kind := property.Get("type").Str
	options := choicesOf(property)
	followsChoice := f.picked
	f.picked = false
	switch {
	case kind == "array":
		return f.pickSeveral(input, choicesOf(property.Get("items")))
	case kind == "boolean":
		options = yesOrNo
	case options == nil && !required && followsChoice:
		return nil // It is the "other" box of a choice that was made.
	case options == nil:
		return f.typeIn(input, kind, required)
	}
	if !required {
		options = append(slices.Clone(options), skipOption)
	}
	choice := f.pick(input, options)
	f.picked = choice != skipOption.ID
	switch {
	case !f.picked:
		return nil
	case kind == "boolean":
		return json.RawMessage(strconv.FormatBool(choice == "yes"))
	case kind == "integer" && gjson.Valid(choice), kind == "number" && gjson.Valid(choice):
		return json.RawMessage(choice)
	}
	return gjson.AppendJSONString(nil, valueOf(choice))
}

// emptyID stands for the choice whose value is "", since an allow with no id picks nothing.
const emptyID = "(empty)"

func valueOf(id string) string {
	if id == emptyID {
		return ""
	}
	return id
}

func choicesOf(schema gjson.Result) []model.Option {
	var options []model.Option
	for _, value := range schema.Get("enum").Array() {
		options = append(options, model.Option{ID: cmp.Or(value.String(), emptyID), Name: value.String()})
	}
	for _, titled := range slices.Concat(schema.Get("oneOf").Array(), schema.Get("anyOf").Array()) {
		if value := titled.Get("const"); value.Exists() {
			options = append(options, model.Option{ID: cmp.Or(value.String(), emptyID), Name: cmp.Or(titled.Get("title").Str, value.String()), Description: titled.Get("description").Str})
		}
	}
	return options
}

// pickSeveral asks yes or no of each choice.
func (f *form) pickSeveral(input questionInput, choices []model.Option) json.RawMessage {
	chosen := []string{}
	field, about := input.Field, input.About
	for _, choice := range choices {
		input.Field = field + ": include " + choice.Name + "?"
		input.About = cmp.Or(choice.Description, about)
		if f.pick(input, yesOrNo) == "yes" {
			chosen = append(chosen, valueOf(choice.ID))
		}
	}
	f.picked = len(chosen) > 0
	value, _ := wire.Encode(chosen)
	return value
}

func (f *form) pick(input questionInput, options []model.Option) string {
	return f.ask(input, agent.Call{Options: options}).Option
}

// typeIn asks for text or a number, as the result of a custom call, until it gets one that fits.
func (f *form) typeIn(input questionInput, kind string, required bool) json.RawMessage {
	input.Answer = "text"
	switch kind {
	case "integer":
		input.Answer = "a whole number"
	case "number":
		input.Answer = "a number"
	}
	for f.action == actionAccept {
		text := strings.TrimSpace(wire.Words(f.ask(input, agent.Call{Custom: true}).Content))
		_, notWhole := strconv.ParseInt(text, 10, 64)
		isNumber := gjson.Valid(text) && gjson.Parse(text).Type == gjson.Number
		switch {
		case text == "" && !required:
			return nil
		case kind == "integer" && isNumber && notWhole == nil, kind == "number" && isNumber:
			return json.RawMessage(text)
		case input.Answer == "text":
			return gjson.AppendJSONString(nil, text)
		}
	}
	return nil
}

// ask puts one question, unless an earlier one has ended the form.
func (f *form) ask(input questionInput, call agent.Call) wire.Event {
	if f.action != actionAccept {
		return wire.Event{}
	}
	f.asked = true
	c := f.client
	call.Tool = "question"
	call.Input, _ = wire.Encode(input)
	question := c.report.Ask(call)[0]
	answer, answered := awaitAnswer(f.ctx, question)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !answered:
		f.action = actionCancel
		c.voided = true
		if f.ctx.Err() != nil && c.Alive() {
			c.report.Log(wire.Result(question.ID, "The agent withdrew this question.", true))
		}
	case call.Custom && orZero(answer.IsError):
		f.action = actionDecline
	case call.Custom:
	case answer.Verdict() == model.Allow:
		c.report.Log(wire.Result(question.ID, "The operator chose "+answer.Option+".", false))
	default:
		f.action = actionDecline
		c.report.Log(wire.Result(question.ID, "The operator declined to answer.", true))
		if answer.DenyMessage != "" {
			c.giveReason(f.ctx, denialText(call, answer.DenyMessage))
		}
	}
	return answer
}
