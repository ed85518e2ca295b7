package render

import (
	"fmt"
	"slices"

	"blaiseboard/model"
	"blaiseboard/ui/internal/text"
)

// Plan draws an agent's plan as a checklist under a heading. Where it has more steps than rows, it shows those around the current one.
func Plan(steps []model.Step, width, rows int) []*text.Line {
	if len(steps) == 0 {
		return nil
	}
	done := 0
	for _, step := range steps {
		if step.Status == model.StepCompleted {
			done++
		}
	}
	current := slices.IndexFunc(steps, func(step model.Step) bool { return step.Status == model.StepInProgress })
	if current < 0 {
		current = done
	}
	from := max(0, min(current-rows/2, len(steps)-rows))
	lines := []*text.Line{text.Heading(width, text.Dim, fmt.Sprintf("Plan · %d of %d done", done, len(steps)))}
	for _, step := range steps[from:min(len(steps), from+rows)] {
		style, box := text.Plain, "[ ] "
		switch step.Status {
		case model.StepCompleted:
			style, box = text.Dim, "[x] "
		case model.StepInProgress:
			style, box = text.Bold, "[>] "
		default:
		}
		lines = append(lines, text.NewLine(width).Gap(1).Add(style, box).Add(style, step.Text))
	}
	return lines
}
