package dialog

import (
	"cmp"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

// Chooser picks one of a list. With an empty list it only shows its title, until it is closed.
type Chooser struct {
	screen.Presence
	env     screen.Env
	title   string
	choices []model.Choice
	take    func(id string) screen.Action
	cursor  int
	pane    text.Pane
}

// NewChooser returns a dialog to push. It closes itself, and then calls take.
func NewChooser(env screen.Env, title string, choices []model.Choice, take func(id string) screen.Action) *Chooser {
	return &Chooser{env: env, title: title, choices: choices, take: take}
}

// Traits makes it a sheet.
func (d *Chooser) Traits() screen.Traits { return screen.Traits{Modal: true, Sheet: true} }

// Press moves, chooses or cancels.
func (d *Chooser) Press(key screen.Key) screen.Action {
	action := d.env.Action(key)
	switch {
	case action == keys.Back:
		return screen.Close{Screen: d}
	case action == keys.Open && len(d.choices) > 0:
		return screen.All{screen.Close{Screen: d}, d.take(d.choices[d.cursor].ID)}
	}
	lines, _ := text.Movement(action, d.pane.Height(), len(d.choices))
	d.cursor = max(0, min(d.cursor+lines, len(d.choices)-1))
	return nil
}

// View takes up to half of the screen.
func (d *Chooser) View(width, height int) []*text.Line {
	room := max(1, min(len(d.choices), height/2))
	d.pane.Reveal(d.cursor, room)
	lines := []*text.Line{text.Heading(width, text.Bold, d.title)}
	from, to := d.pane.Window(len(d.choices), room)
	for i := from; i < to; i++ {
		choice := d.choices[i]
		line := text.ListLine(width, i == d.cursor).Add(text.Plain, cmp.Or(choice.Name, choice.ID))
		if choice.Name != "" {
			line.Add(text.Dim, "  "+choice.ID)
		}
		lines = append(lines, line)
	}
	return lines
}

// Hints offers a choice only where there is one.
func (d *Chooser) Hints() []screen.Hint {
	cancel := d.env.HintAs(keys.Back, "cancel")
	if len(d.choices) == 0 {
		return []screen.Hint{cancel}
	}
	return []screen.Hint{{Key: "↑/↓", Text: "move"}, d.env.HintAs(keys.Open, "choose"), cancel}
}
