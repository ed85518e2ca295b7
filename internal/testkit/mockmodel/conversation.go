package mockmodel

import (
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
)

// message is one entry of a conversation. A tool's result is neither the user's nor the model's.
type message struct {
	byUser, byModel bool
	text            string
}

var playWords = regexp.MustCompile(`\bplay ([\w-]+)`)

// placeIn returns the script that the user started last, and how often the model has spoken since.
func placeIn(conversation []message, scripts map[string][]Reply) (script string, step int) {
	for i, said := range slices.Backward(conversation) {
		if said.byModel && (i == 0 || !conversation[i-1].byModel) {
			step++
		}
		for _, match := range slices.Backward(playWords.FindAllStringSubmatch(said.text, -1)) {
			if said.byUser && scripts[match[1]] != nil {
				return match[1], step
			}
		}
	}
	return "", 0
}

// textOf reads content that is a string, or a list of parts.
func textOf(content gjson.Result) string {
	text := content.Str
	for _, part := range content.Array() {
		// Codex hands a sub-agent its task as the model wrote it, which a real model would have encrypted.
		text += " " + part.Get("text").Str + part.Get("encrypted_content").Str
	}
	return text
}
