package acpclient

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Setting is a mode or a config option of an agent.
type Setting struct {
	ID, Current string
	Values      []string
	category    string
	isBoolean   bool
}

func (s Setting) governsAsking() bool {
	return s.category == "mode" || s.category == "permissions" || s.ID == "mode" || strings.Contains(s.ID, "permission") || strings.Contains(s.ID, "approval")
}

// offer is what an agent lets a client set in a conversation.
type offer struct {
	// modes has no values where the agent has none.
	modes   Setting
	options []Setting
}

func readOffer(opened gjson.Result) offer {
	o := offer{modes: Setting{Current: opened.Get("modes.currentModeId").Str, category: "mode"}}
	for _, id := range opened.Get("modes.availableModes.#.id").Array() {
		o.modes.Values = append(o.modes.Values, id.Str)
	}
	o.readOptions(opened.Get("configOptions"))
	return o
}

// readOptions takes in a whole list of config options.
func (o *offer) readOptions(list gjson.Result) {
	if !list.IsArray() {
		return
	}
	o.options = nil
	for _, given := range list.Array() {
		option := Setting{ID: given.Get("id").Str, Current: given.Get("currentValue").String(), category: given.Get("category").Str}
		for _, value := range given.Get(`[options.#.value,options.#.options.#.value].@flatten:{"deep":true}`).Array() {
			option.Values = append(option.Values, value.Str)
		}
		if given.Get("type").Str == "boolean" {
			option.isBoolean = true
			option.Values = []string{"true", "false"}
		}
		if o.repeatsModes(option) {
			o.modes.Current = option.Current
		}
		o.options = append(o.options, option)
	}
}

// repeatsModes reports whether an option is the agent's modes again, as many agents offer them both ways.
func (o *offer) repeatsModes(option Setting) bool {
	return option.category == "mode" && slices.Contains(o.modes.Values, option.Current)
}

func (o *offer) setMode(id string) {
	o.modes.Current = id
	for i, option := range o.options {
		if option.category == "mode" && slices.Contains(option.Values, id) {
			o.options[i].Current = id
		}
	}
}

// controls returns the settings that decide whether the agent asks.
func (o *offer) controls() []Setting {
	var controls []Setting
	if o.modes.Current != "" {
		controls = append(controls, o.modes)
	}
	for _, option := range o.options {
		if option.governsAsking() && !o.repeatsModes(option) {
			controls = append(controls, option)
		}
	}
	return controls
}

// setOption notes a value that the agent has accepted.
func (o *offer) setOption(id, value string) {
	if i := slices.IndexFunc(o.options, func(option Setting) bool { return option.ID == id }); i >= 0 {
		o.options[i].Current = value
	}
}

func listOrNone(words []string) string {
	if len(words) == 0 {
		return "none"
	}
	return strings.Join(words, ", ")
}
