package acpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/runner/plug"
)

// configure applies the operator's settings to a conversation that has just opened, and then selects
// a mode that asks wherever they chose none. No update is taken in yet, so nothing else touches the offer.
func (m *modes) configure(ctx context.Context, opened gjson.Result) error {
	m.offer = readOffer(opened)
	settings := m.talk.settings
	for _, id := range slices.Sorted(maps.Keys(settings.Options)) {
		if err := m.setOption(ctx, id, settings.Options[id]); err != nil {
			return err
		}
	}
	if err := m.setChosenMode(ctx); err != nil {
		return err
	}
	wanted := append([]string{m.memory.get().Mode}, m.askingNames()...)
	for _, control := range m.controls() {
		i := slices.IndexFunc(wanted, func(value string) bool { return slices.Contains(control.Values, value) })
		if i < 0 || m.chosen(control) || i > 0 && slices.Contains(wanted, control.Current) {
			continue
		}
		// If the agent refuses, its mode stays as it was, and no prompt is sent until a person chooses.
		if err := m.set(ctx, control, wanted[i]); err != nil && !m.talk.process.alive() {
			return err
		}
	}
	return ctx.Err()
}

func (m *modes) setOption(ctx context.Context, id, value string) error {
	var offered []string
	for _, option := range m.offer.options {
		switch {
		case option.ID != id:
			offered = append(offered, option.ID)
		case !slices.Contains(option.Values, value):
			return settingError(fmt.Sprintf("the agent's option %s cannot be %q: it offers %s", id, value, listOrNone(option.Values)))
		default:
			return m.set(ctx, option, value)
		}
	}
	return settingError(fmt.Sprintf("the agent has no option %q: it offers %s", id, listOrNone(offered)))
}

func (m *modes) setChosenMode(ctx context.Context) error {
	mode := m.talk.settings.Mode
	if mode == "" {
		return nil
	}
	var offered []string
	for _, control := range m.controls() {
		if slices.Contains(control.Values, mode) {
			return m.set(ctx, control, mode)
		}
		offered = append(offered, control.Values...)
	}
	if mode == m.talk.known.ModeNotForRoot && m.runsAsRoot(ctx) {
		return settingError(fmt.Sprintf("the agent does not offer the mode %q to root, and here it runs as root: run it as another user", mode))
	}
	return settingError(fmt.Sprintf("the agent has no mode %q: it offers %s", mode, listOrNone(offered)))
}

func (m *modes) runsAsRoot(ctx context.Context) bool {
	id, _ := m.place.Output(ctx, plug.Command{Args: []string{"id", "-u"}})
	return id == "0"
}

type setOptionRequest struct {
	SessionID acp.SessionId   `json:"sessionId"`
	ConfigID  string          `json:"configId"`
	Type      string          `json:"type,omitempty"`
	Value     json.RawMessage `json:"value"`
}

func (m *modes) set(ctx context.Context, setting Setting, value string) error {
	if setting.Current == value {
		return nil
	}
	method, params := setRequest(m.talk.id, setting, value)
	answer, err := m.talk.process.request(ctx, method, params)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if setting.ID == "" {
		m.offer.setMode(value)
	}
	m.offer.setOption(setting.ID, value)
	m.offer.readOptions(answer.Get("configOptions"))
	return nil
}

// setRequest returns the request that sets a config option, or the mode, which has no id.
func setRequest(session acp.SessionId, setting Setting, value string) (method string, params any) {
	if setting.ID == "" {
		return acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: session, ModeId: acp.SessionModeId(value)}
	}
	request := setOptionRequest{SessionID: session, ConfigID: setting.ID, Value: gjson.AppendJSONString(nil, value)}
	if setting.isBoolean {
		request.Type = "boolean"
		request.Value = json.RawMessage(value)
	}
	return acp.AgentMethodSessionSetConfigOption, request
}
