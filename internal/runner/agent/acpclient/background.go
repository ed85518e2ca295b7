package acpclient

import (
	"cmp"
	"slices"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/acpcall"
	"blaiseboard/internal/runner/agent/quirks"
	"blaiseboard/model"
)

// background lists the work that goes on whether or not the turn does. The tracker's lock guards it.
type background struct {
	report agent.Reporter
	tasks  []*task
}

// task is something that the agent started. Its call is nil where that is over, or not known.
type task struct {
	quirks.Task
	call *toolCall
}

func (b *background) add(news quirks.Task, call *toolCall) {
	news.InBackground = true
	b.tasks = append(b.tasks, &task{news, call})
	b.publish()
}

// isTask reports whether the agent will tell of the call's end by news of a task, and not by an update of the call.
func (b *background) isTask(call *toolCall) bool {
	return slices.ContainsFunc(b.tasks, func(t *task) bool { return t.call == call && t.InBackground && t.ID != "" })
}

func (b *background) remove(call *toolCall) { b.removeIf(func(t *task) bool { return t.call == call }) }

func (b *background) removeIf(matches func(*task) bool) {
	if slices.ContainsFunc(b.tasks, matches) {
		b.tasks = slices.DeleteFunc(b.tasks, matches)
		b.publish()
	}
}

func (b *background) publish() {
	var commands []model.BackgroundCommand
	for _, t := range b.tasks {
		command := model.BackgroundCommand{Command: t.Description}
		if t.call != nil {
			command.Call = t.call.event
		}
		if t.InBackground {
			commands = append(commands, command)
		}
	}
	b.report.Background(commands)
}

// takeTask takes in an agent's own news of a task.
func (t *tracker) takeTask(news quirks.Task) {
	t.mu.Lock()
	defer t.mu.Unlock()
	b := &t.background
	i := slices.IndexFunc(b.tasks, func(known *task) bool { return known.ID == news.ID })
	switch {
	case i >= 0 && news.Ended:
		t.endTask(b.tasks[i], news)
	case i >= 0 && news.InBackground:
		t.moveToBackground(b.tasks[i])
	case i < 0 && !news.Ended && news.Description != "":
		started := &task{Task: news}
		if call := t.find(news.Call); call != nil && call.phase != finished {
			started.call = call
		}
		b.tasks = append(b.tasks, started)
		if news.InBackground {
			t.moveToBackground(started)
		}
	}
}

func (t *tracker) moveToBackground(moved *task) {
	moved.InBackground = true
	if call := moved.call; call != nil {
		if call.phase == unlogged {
			t.logAs(call, model.PermissionAllow)
		}
		moved.Description = acpcall.Gist(t.describe(call))
	}
	t.background.publish()
}

func (t *tracker) endTask(ended *task, news quirks.Task) {
	if ended.InBackground {
		t.report.GoesOn() // The agent may well act on the result, so the session must not look finished meanwhile.
	}
	result := cmp.Or(news.Result, "It has ended.")
	switch {
	case ended.call != nil && ended.call.phase == inBackground:
		t.finish(ended.call, result, news.Failed)
	case ended.InBackground && news.Result != "":
		t.report.Log(wire.Notice("In the background, " + ended.Description + ": " + result))
	}
	t.background.removeIf(func(other *task) bool { return other == ended })
}
