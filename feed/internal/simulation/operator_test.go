package simulation

import (
	"errors"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/schedule"
	"blaiseboard/feed/internal/watched"
	"blaiseboard/model"
)

// operate tries an answer to a waiting call, again and again, as an impatient operator would.
func (b *board) operate() {
	if len(b.ordered) == 0 {
		return
	}
	r := b.ordered[b.random.IntN(len(b.ordered))]
	for _, waiting := range r.Row().Waiting {
		cmd := model.Command{Action: b.intendedFor(waiting.ID), Call: waiting.ID}
		if waiting.Need() == model.NeedsResult {
			cmd.Action = model.ActionResult
		}
		b.answer(r, cmd)
	}
}

func (w *world) intendedFor(call string) model.Action {
	if w.intended[call] == "" {
		w.intended[call] = []model.Action{model.ActionAllow, model.ActionAllow, model.ActionDeny}[w.random.IntN(3)]
	}
	return w.intended[call]
}

func (b *board) answer(r *row, cmd model.Command) {
	event, err := r.BeginAnswer(cmd)
	if first := (watched.ReadFirstError{}); errors.As(err, &first) {
		b.later(first.After, func() { b.step(r, link.Input{Kind: link.Demanded}) })
	}
	if err != nil {
		return
	}
	end := func(delivery watched.Delivery) {
		r.EndAnswer(cmd, delivery, b.now)
		b.perform(r, r.Commanded(cmd, nil, b.now))
	}
	b.enqueue(schedule.Operator, func() {
		b.send(func() func() {
			if b.receive(r.truth, event) {
				return func() { end(watched.Accepted) }
			}
			return func() { end(watched.NotTaken) }
		}, func(error) { end(watched.Unclear) })
	})
}
