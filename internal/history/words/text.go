package words

import (
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/model"
)

// Of returns what can be searched in an event: a message, a call's input, a result or an error.
func Of(e model.Event) string {
	switch {
	case e.Type.IsCall():
		var text strings.Builder
		text.WriteString(e.Tool)
		addValues(&text, gjson.Parse(e.Input()))
		return text.String()
	case e.Type == model.SessionError, e.Type == model.RunError:
		return e.Field("error.type") + "\n" + e.Field("error.message")
	case e.Type == model.UserConfirmation:
		return e.Field("deny_message")
	case e.Type == model.UserOutcome:
		return e.Field("description")
	case e.Type == model.GoalGraded:
		return e.Field("explanation")
	case e.Type == model.SessionIdle:
		return e.Field("stop_details.explanation")
	case e.Type == model.RunEnded:
		return e.Field("result.error.message")
	case e.Type.IsBookkeeping():
		return ""
	}
	return e.Text()
}

// addValues writes each string and number in some JSON, decoded. It makes one pass, however deep the nesting.
func addValues(text *strings.Builder, value gjson.Result) {
	for rest := value.Raw; rest != ""; {
		start := strings.IndexAny(rest, `"-0123456789`)
		if start < 0 {
			return
		}
		scalar := gjson.Parse(rest[start:])
		rest = rest[start+max(1, len(scalar.Raw)):]
		if isKey := strings.HasPrefix(strings.TrimLeft(rest, " \t\r\n"), ":"); !isKey {
			text.WriteString("\n" + scalar.String())
		}
	}
}

// OfSession returns what can be searched in a session itself: its title, its agent and its metadata, which is a JSON object.
func OfSession(title, agent, metadata string) string {
	text := title + " · " + agent
	for key, value := range gjson.Parse(metadata).ForEach {
		text += " · " + key.Str + "=" + value.String()
	}
	return text
}
