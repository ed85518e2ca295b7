package acpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// The protocol does not say what a mode does, so these go by the names that agents use.
var (
	// askingModes are selected where they are offered.
	askingModes = []string{"default", "ask"}
	// unaskedMode matches a mode that skips some questions, even if the operator chose it.
	unaskedMode = regexp.MustCompile(`(?i)auto|bypass|yolo|accept|full|never|skip|dont|allow`)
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

// whyUnasked says why the agent may act without asking, or "" where it is in a mode that asks.
func (o *offer) whyUnasked(chosen Settings) string {
	controls := o.controls()
	asks := false
	var current []string
	for _, control := range controls {
		if unaskedMode.MatchString(control.Current) {
			return "it is in its mode " + control.Current
		}
		asks = asks || slices.Contains(askingModes, control.Current) || chosen.chose(control.ID, control.Current)
		current = append(current, control.Current)
	}
	switch {
	case asks:
		return ""
	case len(controls) == 0:
		return "it offers no modes, so it alone decides when to ask"
	}
	return "its mode " + strings.Join(current, ", ") + " is not known to ask: choose one as its mode under agents in blaise.yml"
}

func (s Settings) chose(id, value string) bool {
	return value != "" && (s.Mode == value || s.Options[id] == value)
}

// configure applies the operator's settings, and then selects a mode that asks wherever they chose none.
func (c *client) configure(ctx context.Context) error {
	for _, id := range slices.Sorted(maps.Keys(c.settings.Options)) {
		if err := c.setOption(ctx, id, c.settings.Options[id]); err != nil {
			return err
		}
	}
	if err := c.setChosenMode(ctx); err != nil {
		return err
	}
	for _, control := range c.offer.controls() {
		i := slices.IndexFunc(control.Values, func(value string) bool { return slices.Contains(askingModes, value) })
		if i >= 0 && !c.settings.chose(control.ID, control.Current) {
			// If the agent refuses, its mode stays as it was, and the log says that it may act unasked.
			if err := c.set(ctx, control, control.Values[i]); err != nil && !c.Alive() {
				return err
			}
		}
	}
	return ctx.Err()
}

func (c *client) setOption(ctx context.Context, id, value string) error {
	var offered []string
	for _, option := range c.offer.options {
		switch {
		case option.ID != id:
			offered = append(offered, option.ID)
		case !slices.Contains(option.Values, value):
			return settingError(fmt.Sprintf("the agent's option %s cannot be %q: it offers %s", id, value, listOrNone(option.Values)))
		default:
			return c.set(ctx, option, value)
		}
	}
	return settingError(fmt.Sprintf("the agent has no option %q: it offers %s", id, listOrNone(offered)))
}

func (c *client) setChosenMode(ctx context.Context) error {
	if c.settings.Mode == "" {
		return nil
	}
	var offered []string
	for _, control := range c.offer.controls() {
		if slices.Contains(control.Values, c.settings.Mode) {
			return c.set(ctx, control, c.settings.Mode)
		}
		offered = append(offered, control.Values...)
	}
	return settingError(fmt.Sprintf("the agent has no mode %q: it offers %s", c.settings.Mode, listOrNone(offered)))
}

type setOptionRequest struct {
	SessionID acp.SessionId   `json:"sessionId"`
	ConfigID  string          `json:"configId"`
	Type      string          `json:"type,omitempty"`
	Value     json.RawMessage `json:"value"`
}

// set runs before the agent is live, while no update touches the offer.
func (c *client) set(ctx context.Context, setting Setting, value string) error {
	if setting.Current == value {
		return nil
	}
	if setting.ID == "" {
		_, err := c.request(ctx, acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: c.session, ModeId: acp.SessionModeId(value)})
		if err == nil {
			c.offer.setMode(value)
		}
		return err
	}
	request := setOptionRequest{SessionID: c.session, ConfigID: setting.ID, Value: gjson.AppendJSONString(nil, value)}
	if setting.isBoolean {
		request.Type = "boolean"
		request.Value = json.RawMessage(value)
	}
	answer, err := c.request(ctx, acp.AgentMethodSessionSetConfigOption, request)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(c.offer.options, func(option Setting) bool { return option.ID == setting.ID }); i >= 0 {
		c.offer.options[i].Current = value
	}
	c.offer.readOptions(answer.Get("configOptions"))
	return nil
}

// logMode logs whether the agent may act unasked, when that differs from what the log last said.
func (c *client) logMode() {
	why := c.offer.whyUnasked(c.settings)
	unasked := why != ""
	if unasked == c.memory.MayActUnasked {
		return
	}
	c.memory.MayActUnasked = unasked
	c.report.Remember(c.memory)
	text := "The agent is now in a mode that asks before it acts."
	if unasked {
		text = "The agent may act unasked: " + why + "."
	}
	c.report.Log(wire.Event{Type: model.RunnerMode, MayActUnasked: &unasked, Content: wire.Text(text)})
}

func listOrNone(words []string) string {
	if len(words) == 0 {
		return "none"
	}
	return strings.Join(words, ", ")
}
