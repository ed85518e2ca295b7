package form

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// emptyID stands for the choice whose value is "", since an allow with no id picks nothing.
const emptyID = "(empty)"

var (
	yesOrNo    = []model.Option{{ID: "yes", Name: "Yes"}, {ID: "no", Name: "No"}}
	skipOption = model.Option{ID: "(skip)", Name: "Leave this unanswered"}
	// needsWords matches a choice that says that the answer is in the text field after it.
	needsWords = regexp.MustCompile(`(?i)^(none of|other|something else|custom)\b`)
)

// fill returns the JSON value of one field, or nil to leave it out.
func (f *filling) fill(question Question, property gjson.Result, required bool) json.RawMessage {
	kind := property.Get("type").Str
	options := choicesOf(property)
	followsChoice := f.settled
	f.settled = false
	switch {
	case kind == "array":
		return f.pickSeveral(question, property)
	case kind == "boolean":
		options = yesOrNo
	case options == nil && !required && followsChoice && kind == "string":
		return nil // It is the "other" box of a choice that was made.
	case options == nil:
		return f.typeValue(question, property, required)
	}
	if !required {
		options = append(slices.Clone(options), skipOption)
	}
	choice := f.pick(question, options)
	f.settled = choice != skipOption && kind != "boolean" && !needsWords.MatchString(choice.Name)
	switch {
	case choice == skipOption:
		return nil
	case kind == "boolean":
		return json.RawMessage(strconv.FormatBool(choice.ID == "yes"))
	case isNumeric(kind) && gjson.Valid(choice.ID):
		return json.RawMessage(choice.ID)
	}
	return gjson.AppendJSONString(nil, valueOf(choice))
}

func valueOf(choice model.Option) string {
	if choice.ID == emptyID {
		return ""
	}
	return choice.ID
}

func choicesOf(schema gjson.Result) []model.Option {
	var options []model.Option
	for _, value := range schema.Get("enum").Array() {
		options = append(options, model.Option{ID: cmp.Or(value.String(), emptyID), Name: value.String()})
	}
	for _, titled := range slices.Concat(schema.Get("oneOf").Array(), schema.Get("anyOf").Array()) {
		if value := titled.Get("const"); value.Exists() {
			options = append(options, model.Option{
				ID: cmp.Or(value.String(), emptyID), Name: cmp.Or(titled.Get("title").Str, value.String()), Description: titled.Get("description").Str,
			})
		}
	}
	return options
}

// pickSeveral asks yes or no of each choice, until their number fits.
func (f *filling) pickSeveral(question Question, property gjson.Result) json.RawMessage {
	field := question.Field
	choices := choicesOf(property.Get("items"))
	for {
		chosen := []string{}
		for _, choice := range choices {
			question.Field = field + ": include " + choice.Name + "?"
			question.Choice = choice.Description
			if f.pick(question, yesOrNo).ID == "yes" {
				chosen = append(chosen, valueOf(choice))
			}
		}
		question.Problem = outOfRange(float64(len(chosen)), property, "minItems", "maxItems", "Pick %s.")
		if question.Problem == "" || f.action != Accept || len(choices) == 0 {
			f.settled = len(chosen) > 0
			value, _ := wire.Encode(chosen)
			return value
		}
	}
}

// typeValue asks for text or a number until it gets one that fits.
func (f *filling) typeValue(question Question, property gjson.Result, required bool) json.RawMessage {
	question.AnswerWith = wanted(property)
	for f.action == Accept {
		text := f.typeIn(question)
		question.Problem = problemWith(text, property)
		switch {
		case text == "" && !required:
			return nil
		case question.Problem != "":
		case isNumeric(property.Get("type").Str):
			return json.RawMessage(text)
		default:
			return gjson.AppendJSONString(nil, text)
		}
	}
	return nil
}
