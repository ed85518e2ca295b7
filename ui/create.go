package ui

import (
	"cmp"
	"errors"
	"fmt"

	"blaiseboard/model"
)

// creation asks, one thing at a time, for what a new session needs.
type creation struct {
	*console
	cmd model.Command
}

func (c *console) create() {
	form := &creation{console: c, cmd: model.Command{Action: model.ActionNew}}
	var sources []model.Choice
	for _, h := range c.health {
		sources = append(sources, model.Choice{ID: h.Name})
	}
	form.choose("New session: on which source?", "source", sources, form.takeSource)
}

// choose asks only where there is a choice.
func (f *creation) choose(title, noun string, choices []model.Choice, take func(id string)) {
	switch len(choices) {
	case 0:
		f.complain(fmt.Errorf("there is no %s to make a session with", noun))
	case 1:
		take(choices[0].ID)
	default:
		f.push(&chooseDialog{console: f.console, title: title, choices: choices, take: take})
	}
}

func (f *creation) takeSource(name string) {
	f.cmd.Session.Source = name
	for _, h := range f.health {
		if h.Name == name && h.Runner {
			f.askPrompt()
			return
		}
	}
	// A dialog holds the place, so that the lists cannot arrive over a prompt opened meanwhile.
	waiting := &chooseDialog{console: f.console, title: "New session: reading the agents…"}
	f.push(waiting)
	f.async(func() func() {
		agents, environments, err := f.live.Choices(f.ctx, name)
		return func() {
			if f.top() != waiting {
				return
			}
			if f.close(waiting); err != nil {
				f.complain(err)
				return
			}
			f.choose("New session: which agent?", "agent", agents, func(agent string) {
				f.choose("New session: which environment?", "environment", environments, func(environment string) {
					f.cmd.Agent, f.cmd.Environment = agent, environment
					f.askPrompt()
				})
			})
		}
	})
}

func (f *creation) askPrompt() {
	f.ask(&askDialog{
		title: "New session on " + f.cmd.Session.Source, help: "What should the agent do?", verb: "next",
		submit: func(prompt *askDialog, text string) {
			if f.cmd.Text = text; blank(text) {
				prompt.finish(errors.New("a new session needs a prompt"))
			} else {
				f.askCap(prompt)
			}
		},
	}, "")
}

// askCap leaves the prompt's dialog under it, so that going back loses no text.
func (f *creation) askCap(prompt *askDialog) {
	f.ask(&askDialog{
		title: "Spending cap", help: "In dollars, or empty for none. A cap cannot be added later.", verb: "create",
		submit: func(d *askDialog, text string) {
			var err error
			if f.cmd.Cap, err = model.ParseCap(cmp.Or(text, "none")); err != nil {
				d.finish(err)
				return
			}
			d.sent = func(receipt model.Receipt) {
				// Someone who has gone on to other things keeps their place.
				if f.top() == screen(prompt) {
					f.created = receipt.Session
				}
				f.close(prompt)
				f.refreshScreens()
				f.say("Created " + receipt.Session.ID)
			}
			d.send(f.cmd, "")
		},
	}, "")
}
