// Package create asks, one thing at a time, for what a new session needs.
package create

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"blaiseboard/model"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/screen"
)

// form fills in a command.
type form struct {
	env screen.Env
	cmd model.Command
}

// Open asks the first question.
func Open(env screen.Env, _ screen.Go) screen.Action {
	if !env.CanCommand() {
		return screen.Fail{Err: env.Limits().NoCommands}
	}
	f := &form{env: env, cmd: model.Command{Action: model.ActionNew}}
	var sources []model.Choice
	for _, h := range env.Health() {
		if h.Abilities.Can(model.Create) {
			sources = append(sources, model.Choice{ID: h.Name})
		}
	}
	return f.choose("New session: on which source?", "source", sources, f.takeSource)
}

// choose asks only where there is a choice.
func (f *form) choose(title, noun string, choices []model.Choice, take func(id string) screen.Action) screen.Action {
	switch len(choices) {
	case 0:
		return screen.Fail{Err: fmt.Errorf("there is no %s to make a session with", noun)}
	case 1:
		return take(choices[0].ID)
	}
	return screen.Push{Screen: dialog.NewChooser(f.env, title, choices, take)}
}

func (f *form) takeSource(name string) screen.Action {
	f.cmd.Session.Source = name
	choosesAgent := slices.ContainsFunc(f.env.Health(), func(h model.Health) bool { return h.Name == name && h.Abilities.Can(model.ChooseAgent) })
	source := f.env.Sources().Remote
	if source == nil && choosesAgent {
		return f.askPrompt()
	}
	if source == nil {
		return screen.Fail{Err: errors.New("this source lists no agents to make a session with")}
	}
	// A placeholder dialog stays open while the lists load, so that they cannot pop up over a prompt that was opened
	// meanwhile.
	waiting := dialog.NewChooser(f.env, "New session: reading the agents…", nil, nil)
	read := func(ctx context.Context) func() screen.Action {
		agents, environments, err := source.Choices(ctx, name)
		return func() screen.Action {
			switch {
			case !waiting.OnTop:
				return nil
			case err != nil:
				return screen.All{screen.Close{Screen: waiting}, screen.Fail{Err: err}}
			}
			return screen.All{screen.Close{Screen: waiting}, f.chooseAgent(agents, environments)}
		}
	}
	return screen.All{screen.Push{Screen: waiting}, screen.Work(read)}
}

func (f *form) chooseAgent(agents, environments []model.Choice) screen.Action {
	return f.choose("New session: which agent?", "agent", agents, func(agent string) screen.Action {
		return f.choose("New session: which environment?", "environment", environments, func(environment string) screen.Action {
			f.cmd.Agent, f.cmd.Environment = agent, environment
			return f.askPrompt()
		})
	})
}

func (f *form) askPrompt() screen.Action {
	return dialog.Write(f.env, "new session", dialog.Question{
		Title: "New session on " + f.cmd.Session.Source, Help: "What should the agent do?", Verb: "next",
		Submit: func(promptDialog *dialog.Asker, prompt string) screen.Action {
			if prompt == "" {
				return promptDialog.Finish(errors.New("a new session needs a prompt"))
			}
			f.cmd.Text = prompt
			return f.askCap(promptDialog)
		},
	})
}

// askCap leaves the prompt's dialog under it, so that going back loses no text.
func (f *form) askCap(promptDialog *dialog.Asker) screen.Action {
	return dialog.Ask(dialog.Question{
		Title: "Spending cap", Help: "In dollars, or empty for none. A cap cannot be added later.", Verb: "create",
		Submit: func(d *dialog.Asker, typed string) screen.Action {
			limit, err := model.ParseCap(cmp.Or(typed, "none"))
			if err != nil {
				return d.Finish(err)
			}
			f.cmd.Cap = limit
			return d.Send(f.cmd, func(receipt model.Receipt) screen.Action {
				created := screen.All{promptDialog.Finish(nil), screen.Say("Created " + receipt.Session.ID)}
				if receipt.Caveat != "" {
					created = append(created, screen.Fail{Err: fmt.Errorf("created %s, but %s", receipt.Session.ID, receipt.Caveat)})
				}
				// If the operator has moved on meanwhile, their cursor stays where it is.
				if d.OnTop || promptDialog.OnTop {
					created = append(created, screen.Select{Session: receipt.Session})
				}
				return created
			})
		},
	})
}
