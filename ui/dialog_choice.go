package ui

import (
	"cmp"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
)

// confirmDialog asks for a y. Its target is fixed when it opens, whatever moves beneath it.
type confirmDialog struct {
	*console
	question, detail, verb string
	yes                    func()
}

func (c *console) confirm(question, detail, verb string, yes func()) {
	c.push(&confirmDialog{c, question, detail, verb, yes})
}

func (d *confirmDialog) modal() {}

func (d *confirmDialog) press(p press) {
	switch d.action(p, keys.Prompt) {
	case keys.Allow:
		d.close(d)
		d.yes()
	case keys.Deny, keys.Back, keys.Quit:
		d.close(d)
	default:
	}
}

func (d *confirmDialog) view(width, height int) []string {
	lines := append([]string{d.heading(width, d.theme.attention, d.question)}, paragraph(width, plainText, "", plainText, d.detail, 3)...)
	return d.over(d, lines, width, height)
}

func (d *confirmDialog) hints() []hint {
	return []hint{d.hintAs(keys.Allow, d.verb), d.hintAs(keys.Back, "cancel")}
}

// chooseDialog picks one of a list.
type chooseDialog struct {
	*console
	title   string
	choices []model.Choice
	take    func(id string)
	cursor  int
	pane    pane
}

func (d *chooseDialog) modal() {}

func (d *chooseDialog) press(p press) {
	action := d.action(p)
	lines, _ := movement(action, d.pane.height, len(d.choices))
	d.cursor = max(0, min(d.cursor+lines, len(d.choices)-1))
	if action == keys.Back || action == keys.Open && len(d.choices) > 0 {
		if d.close(d); action == keys.Open {
			d.take(d.choices[d.cursor].ID)
		}
	}
}

func (d *chooseDialog) view(width, height int) []string {
	room := max(1, min(len(d.choices), height/2))
	d.pane.reveal(d.cursor, room)
	lines := []string{d.heading(width, d.theme.bold, d.title)}
	for i, to := d.pane.window(len(d.choices), room); i < to; i++ {
		choice := d.choices[i]
		l := d.listLine(width, i == d.cursor).add(plainText, cmp.Or(choice.Name, choice.ID))
		if choice.Name != "" {
			l.add(d.theme.dim, "  "+choice.ID)
		}
		lines = append(lines, l.String())
	}
	return d.over(d, lines, width, height)
}

// listLine starts a line of a list. A glyph marks the cursor, as reverse video is lost without colour.
func (c *console) listLine(width int, selected bool) *line {
	if selected {
		return highlighted(width, true, c.theme.selected).add(plainText, "▸ ")
	}
	return newLine(width).gap(2)
}

func (d *chooseDialog) hints() []hint {
	if len(d.choices) == 0 {
		return []hint{d.hintAs(keys.Back, "cancel")}
	}
	return []hint{{"↑/↓", "move"}, d.hintAs(keys.Open, "choose"), d.hintAs(keys.Back, "cancel")}
}
