package acpclient

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/form"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/model"
)

// restoreTimeout bounds the try to put an agent back in the mode that it left.
const restoreTimeout = 10 * time.Second

// The protocol does not say what a mode does, so for an agent that we do not know these go by the usual names.
var (
	askingModes = []string{"default", "ask"}
	// unaskedMode matches a mode that skips some questions, even if the operator chose it.
	unaskedMode = regexp.MustCompile(`(?i)auto|bypass|yolo|accept|full|never|skip|dont|allow`)
)

// modes keeps an agent in a mode that asks, unless a person chose another, and logs when it may act unasked.
type modes struct {
	report agent.Reporter
	talk   *conversation
	memory *memory
	place  plug.Place

	// mu is never held during a request, whose answer waits for the updates before it.
	mu    sync.Mutex
	offer offer
}

func (m *modes) controls() []Setting {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.offer.controls()
}

// chosen reports whether a person chose a control's value: in blaise.yml, or when asked.
func (m *modes) chosen(control Setting) bool {
	settings, value := m.talk.settings, control.Current
	return value != "" && (settings.Mode == value || settings.Options[control.ID] == value || m.memory.get().Mode == value)
}

// askingNames lists the modes that are known to ask, best first.
func (m *modes) askingNames() []string {
	if known := m.talk.known.AskingModes; known != nil {
		return known
	}
	return askingModes
}

// skipsQuestions reports whether a control is known to let the agent act unasked.
func (m *modes) skipsQuestions(control Setting) bool {
	if known := m.talk.known.AskingModes; known != nil && (control.ID == "" || control.ID == "mode") {
		return !slices.Contains(known, control.Current)
	}
	return unaskedMode.MatchString(control.Current)
}

// whyUnasked says why the agent may act without asking, or "" where it is in a mode that asks.
func (m *modes) whyUnasked() string {
	controls := m.controls()
	variable := m.talk.known.AskingVariable
	if _, usersOwn := m.place.Env[variable]; usersOwn {
		return "your " + variable + " decides when it asks"
	}
	if i := slices.IndexFunc(controls, m.skipsQuestions); i >= 0 {
		return "it is in its mode " + controls[i].Current
	}
	if len(controls) == 0 {
		return "it offers no modes, so it alone decides when to ask"
	}
	if undecided, found := m.undecided(); found {
		return "its mode " + undecided.Current + " is not known to ask"
	}
	return ""
}

// undecided finds a control that leaves it open whether the agent asks, and that nobody has chosen.
func (m *modes) undecided() (Setting, bool) {
	controls := m.controls()
	settled := func(control Setting) bool {
		return m.chosen(control) || slices.Contains(m.askingNames(), control.Current)
	}
	i := slices.IndexFunc(controls, func(control Setting) bool { return m.skipsQuestions(control) && !m.chosen(control) })
	if i < 0 && len(controls) > 0 && !slices.ContainsFunc(controls, settled) {
		i = 0
	}
	if i < 0 {
		return Setting{}, false
	}
	return controls[i], true
}

// userChoseUnasked reports whether the agent is in a mode that a person chose, and that does not ask about edits.
func (m *modes) userChoseUnasked() bool {
	return slices.ContainsFunc(m.controls(), func(control Setting) bool { return m.chosen(control) && m.skipsQuestions(control) })
}

// beforePrompt lets no prompt go to an agent whose mode nobody has chosen, unless that is known to ask.
func (m *modes) beforePrompt(ctx context.Context, operator *questions) error {
	control, found := m.undecided()
	if found && len(control.Values) > 1 {
		question := form.Question{
			Question: "Which mode shall the agent work in?",
			About:    "None of its modes is known to ask before it acts. To be asked no more, give one as its mode under agents in blaise.yml.",
		}
		var options []model.Option
		for _, value := range control.Values {
			options = append(options, model.Option{ID: value, Name: value})
		}
		answer, action := operator.put(ctx, question.Call(options))
		switch action {
		case form.Cancel:
			return ctx.Err()
		case form.Decline:
			return errors.New("no mode was chosen, so the agent was not prompted: it offers " + strings.Join(control.Values, ", "))
		case form.Accept:
		}
		if err := m.set(ctx, control, answer.Option); err != nil {
			return m.talk.explain(err)
		}
		m.memory.change(func(stored *agent.Memory) { stored.Mode = answer.Option })
	}
	m.log()
	return nil
}

// takeUpdate notes a change that the agent made. One that lets it act unasked is not the agent's to make, and is undone.
func (m *modes) takeUpdate(update gjson.Result) {
	before := m.controls()
	m.mu.Lock()
	if id := update.Get("currentModeId"); id.Exists() {
		m.offer.setMode(id.Str)
	}
	m.offer.readOptions(update.Get("configOptions"))
	m.mu.Unlock()
	m.log()
	for _, now := range m.controls() {
		i := slices.IndexFunc(before, func(was Setting) bool { return was.ID == now.ID && was.Current != now.Current })
		if i >= 0 && m.skipsQuestions(now) && !m.chosen(now) {
			m.report.Log(wire.Event{Type: model.RunnerRefusal, Content: wire.Text("The agent tried to change its own mode to " + now.Current + ".")})
			go m.restore(now, before[i].Current)
		}
	}
}

// restore may fail. The log then goes on saying that the agent may act unasked, and the next prompt waits for a choice.
func (m *modes) restore(control Setting, value string) {
	ctx, cancel := context.WithTimeout(context.Background(), restoreTimeout)
	defer cancel()
	if m.set(ctx, control, value) == nil {
		m.log()
	}
}

// log says whether the agent may act unasked, when that differs from what the log last said.
func (m *modes) log() {
	why := m.whyUnasked()
	unasked := why != ""
	m.memory.change(func(stored *agent.Memory) {
		if stored.MayActUnasked == unasked {
			return
		}
		stored.MayActUnasked = unasked
		text := "The agent is now in a mode that asks before it acts."
		if unasked {
			text = fmt.Sprintf("The agent may act unasked: %s.", why)
		}
		m.report.Log(wire.Event{Type: model.RunnerMode, MayActUnasked: &unasked, Content: wire.Text(text)})
	})
}
