package redact

import (
	"slices"
	"strings"

	"blaiseboard/model"
)

// LearnRow notes the secrets in the longer texts from which a row's title and reason were cut.
func (m *Masker) LearnRow(row *model.Row) {
	m.LearnText(row.FirstRequest)
	m.LearnText(row.Request)
	for _, call := range row.Waiting {
		m.LearnInput([]byte(call.Input))
	}
}

// Row returns a copy of a row in which the words of the session and its waiting calls are masked.
func (m *Masker) Row(row *model.Row) *model.Row {
	masked := *row
	masked.Title = m.Title(row.Title)
	masked.Waiting = slices.Clone(row.Waiting)
	var first model.Call
	for i, call := range row.Waiting {
		masked.Waiting[i] = m.Call(call)
		first = row.Waiting[0]
	}
	masked.Reason = m.About(row.Reason, first)
	for _, text := range []*string{&masked.Agent, &masked.Request, &masked.FirstRequest, &masked.LastMessage, &masked.Repeat.Call, &masked.Link.Problem} {
		*text = m.Gist(*text)
	}
	if row.Error != nil {
		problem := *row.Error
		problem.Message = m.Gist(problem.Message)
		masked.Error = &problem
	}
	masked.Warnings = slices.Clone(row.Warnings)
	for i, warning := range row.Warnings {
		masked.Warnings[i] = m.Gist(warning)
	}
	return &masked
}

// Call masks a call. Its gist is cut again from the masked input, where that is known.
func (m *Masker) Call(call model.Call) model.Call {
	if call.Input == "" {
		call.Brief = m.Gist(call.Brief)
		return call
	}
	call.Input = string(m.Input([]byte(call.Input)))
	call.Brief = model.Event{Raw: []byte(`{"input":` + call.Input + "}")}.Brief()
	return call
}

// About masks a line that may quote the gist of a call.
func (m *Masker) About(text string, call model.Call) string {
	before, after, found := strings.Cut(text, ": "+call.Brief)
	if !found || call.Brief == "" {
		return m.Gist(text)
	}
	return m.Gist(before) + ": " + m.Call(call).Brief + m.Gist(after)
}
