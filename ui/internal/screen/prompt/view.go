package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

// frame returns what stands above and below the input, and the room that they leave it.
func (p *prompt) frame(width, height int) (head, foot []*text.Line, room int) {
	foot = text.Paragraph(width, text.Span{}, p.status(), max(1, min(3, height/5)))
	head = p.context(width, height)
	// The input comes first where room is short.
	head = head[:max(1, min(len(head), height-len(foot)-2-max(1, height/4)))]
	return head, foot, height - len(head) - len(foot) - 2
}

func (p *prompt) View(width, height int) []*text.Line {
	head, foot, room := p.frame(width, height)
	body := text.Fill(p.input.View(width, room), room)
	return slices.Concat(head, []*text.Line{text.Heading(width, text.Dim, "input")}, body, []*text.Line{text.Heading(width, text.Dim, p.input.Pane.Place())}, foot)
}

func (p *prompt) title() string {
	if need := p.call.Need(); need != model.NeedsVerdict {
		return p.call.Name() + " waits for a " + string(need)
	}
	return "Allow " + p.call.Name() + "?"
}

// context says whose call this is, what led to it, and what else waits.
func (p *prompt) context(width, height int) []*text.Line {
	r, title := p.row, p.title()
	if age := humanize.Since(p.call.Since, p.env.Now()); age != "" && p.waiting() {
		title += " · waiting " + age
	}
	lines := []*text.Line{text.Heading(width, text.Attention, title), render.Identity(r, width, p.env.SeveralSources())}
	fact := func(label string, words text.Span, limit int) {
		lines = append(lines, text.Paragraph(width, text.Dim.Span(fmt.Sprintf("%-8s", label)), words, limit)...)
	}
	if p.call.DeniedBefore {
		fact("Repeat", text.Danger.Span("this session made the same call before, and it was denied"), 1)
	}
	if trouble := render.LinkTrouble(r, p.env.Now()); trouble != "" {
		fact("Link", text.Warning.Span(trouble+": it may have been answered since"), 1)
	}
	fact("Request", text.Plain.Span(cmp.Or(r.Request, "(not in this log)")), max(1, min(4, height/8)))
	var others []string
	for _, c := range r.Waiting {
		if c.ID != p.call.ID {
			others = append(others, c.String())
		}
	}
	if len(others) > 0 {
		fact("Also", text.Plain.Span("waits on "+humanize.Count(len(others), "other call")+": "+strings.Join(others, "; ")), max(1, min(2, height/12)))
	}
	from := p.call.ID
	if p.call.Thread != "" {
		from += ", from a sub-agent"
	}
	fact("Event", text.Dim.Span(from), 1)
	return lines
}

func (p *prompt) Hints() []screen.Hint {
	env := p.env
	var hints []screen.Hint
	offer := func(actions ...keys.Action) {
		for _, action := range actions {
			if p.offers(action) && p.guard.Open(env.Wall()) {
				hints = append(hints, env.Hint(action))
			}
		}
	}
	if !p.readToEnd {
		hints = append(env.ScrollHints(&p.input.Pane), env.Hint(keys.Bottom))
	}
	offer(keys.Allow, keys.Deny, keys.DenyReason, keys.Result, keys.Fail)
	if p.anotherCallWaits() {
		hints = append(hints, env.HintAs(keys.Answer, "next call"))
	}
	hints = append(hints, env.Hints(keys.Back, keys.ShowLog)...)
	offer(keys.DraftRule)
	return hints
}
