package mockmodel

import (
	"strings"

	"github.com/tidwall/gjson"
)

// responsesAPI is OpenAI's.
type responsesAPI struct{}

func (responsesAPI) read(body []byte) []message {
	hasTools := gjson.GetBytes(body, "tools.#").Int() > 0
	var conversation []message
	for _, item := range gjson.GetBytes(body, "input").Array() {
		hasTools = hasTools || item.Get("tools.#").Int() > 0
		role, kind := item.Get("role").Str, item.Get("type").Str
		conversation = append(conversation, message{
			byUser:  role == "user" || kind == "agent_message",
			byModel: role == "assistant" || strings.HasSuffix(kind, "_call"),
			text:    textOf(item.Get("content")),
		})
	}
	// Codex offers its tools even when it only asks for a title, in a set format.
	if !hasTools || gjson.GetBytes(body, "text.format").Exists() {
		return nil
	}
	return conversation
}

func (responsesAPI) write(out *stream, _ []byte, reply Reply) {
	response := newID("resp_")
	out.event("response.created", `,"response":{"id":%s}`, response)
	index := 0
	done := func(item string) {
		out.event("response.output_item.done", `,"output_index":%d,"item":%s`, index, item)
		out.pause()
		index++
	}
	if reply.Text != "" {
		id := newID("msg_")
		start := `{"type":"message","role":"assistant","id":` + id + `,"content":[`
		out.event("response.output_item.added", `,"output_index":0,"item":%s]}`, start)
		out.event("response.output_text.delta", `,"output_index":0,"item_id":%s,"delta":%s`, id, quote(reply.Text))
		done(start + `{"type":"output_text","text":` + quote(reply.Text) + `}]}`)
	}
	for _, call := range reply.Calls {
		done(responsesCall(call))
	}
	out.beforeEnd()
	const read = InputTokens + CachedTokens
	out.event("response.completed", `,"response":{"id":%s,"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},`+
		`"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":%d}}`,
		response, read, CachedTokens, OutputTokens, read+OutputTokens)
}

func responsesCall(call Call) string {
	item := `{"call_id":` + newID("call_") + `,"name":` + quote(call.Name)
	if call.Namespace != "" {
		item += `,"namespace":` + quote(call.Namespace)
	}
	if gjson.ParseBytes(call.Input).Type == gjson.String {
		return item + `,"type":"custom_tool_call","input":` + string(call.Input) + `}`
	}
	return item + `,"type":"function_call","arguments":` + quote(string(call.Input)) + `}`
}
