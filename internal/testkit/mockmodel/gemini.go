package mockmodel

import (
	"strings"

	"github.com/tidwall/gjson"
)

// geminiAPI is Google's.
type geminiAPI struct{}

func (geminiAPI) read(body []byte) []message {
	if gjson.GetBytes(body, "tools.#").Int() == 0 {
		return nil
	}
	var conversation []message
	for _, entry := range gjson.GetBytes(body, "contents").Array() {
		role := entry.Get("role").Str
		conversation = append(conversation, message{byUser: role == "user", byModel: role == "model", text: textOf(entry.Get("parts"))})
	}
	return conversation
}

func (geminiAPI) write(out *stream, _ []byte, reply Reply) {
	var parts []string
	if reply.Text != "" {
		parts = append(parts, `{"text":`+quote(reply.Text)+`}`)
	}
	for _, call := range reply.Calls {
		parts = append(parts, `{"functionCall":{"name":`+quote(call.Name)+`,"args":`+string(call.Input)+`}}`)
	}
	out.beforeEnd()
	const read = InputTokens + CachedTokens
	out.data(`{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":%d,"cachedContentTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`,
		strings.Join(parts, ","), read, CachedTokens, OutputTokens, read+OutputTokens)
}
