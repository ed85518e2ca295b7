package ui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

const (
	revealEvery = 120 * time.Millisecond
	// Only the last playedEvents of a log are played in; the rest is there from the start.
	playedEvents = 12
)

// quizScreen shows a log, asks about it, and then points at the proof.
type quizScreen struct {
	logView
	training *training
	exercise drill.Exercise
	// played counts the events on show, and asked the questions that are done.
	played, asked     int
	chosen            []int
	answered, correct bool
	began             time.Time
}

// logStart is the first events of a log.
type logStart struct {
	model.Log
	length int
}

func (l logStart) Len() int { return l.length }

func newQuiz(t *training, x drill.Exercise) *quizScreen {
	s := &quizScreen{logView: logView{console: t.console, log: model.Events{}}, training: t, exercise: x}
	if s.played = x.Shown.Len(); x.Kind == drill.Predict {
		s.played = max(1, s.played-playedEvents)
	}
	s.play()
	return s
}

func (s *quizScreen) playing() bool { return s.played < s.exercise.Shown.Len() }

func (s *quizScreen) play() {
	s.setLog(logStart{s.exercise.Shown, s.played})
	if s.began = time.Now(); s.playing() {
		s.after(revealEvery, func() {
			if s.playing() {
				s.played++
				s.play()
			}
		})
	}
}

func (s *quizScreen) question() drill.Question { return s.exercise.Questions[s.asked] }

func (s *quizScreen) press(p press) {
	action, q := s.action(p), s.question()
	number, err := strconv.Atoi(p.key)
	switch option := number - 1; {
	case s.playing():
		s.played = s.exercise.Shown.Len()
		s.play()
	case s.move(action):
	case action == keys.Open && s.answered:
		s.next()
	case action == keys.Open && (q.Many || len(s.chosen) > 0):
		s.commit()
	case err != nil || s.answered || option < 0 || option >= len(q.Options):
	case slices.Contains(s.chosen, option):
		s.chosen = slices.DeleteFunc(s.chosen, func(i int) bool { return i == option })
	case q.Many:
		s.chosen = append(s.chosen, option)
	default:
		s.chosen = []int{option}
	}
}

func (s *quizScreen) commit() {
	q := s.question()
	s.answered, s.correct = true, s.training.course.Mark(s.exercise, q, s.chosen, time.Since(s.began))
	s.proof, s.entries = q.Proof, nil
	s.setLog(s.exercise.Whole)
}

func (s *quizScreen) next() {
	if s.asked+1 == len(s.exercise.Questions) {
		s.training.next()
		return
	}
	s.asked, s.answered, s.chosen, s.proof, s.began = s.asked+1, false, nil, nil, time.Now()
}

func (s *quizScreen) view(width, height int) []string {
	title := ""
	if s.answered && s.asked+1 == len(s.exercise.Questions) {
		title = s.exercise.Title
	}
	panel := s.questionLines(width)
	if s.answered {
		panel = s.verdictLines(width)
	}
	room := max(1, height-1-len(panel))
	events := fill(s.logView.view(width, room), room)
	if len(s.drawn) > 0 && s.step(s.drawn[0], -1) >= 0 {
		title = strings.TrimPrefix(title+" · ↑ more above", " · ")
	}
	if s.playing() {
		panel = nil
	}
	return slices.Concat([]string{s.heading(width, s.theme.dim, title)}, events, panel)
}

// questionLines sets the options in as many columns as fit.
func (s *quizScreen) questionLines(width int) []string {
	t, q := &s.theme, s.question()
	title := ""
	if n := len(s.exercise.Questions); n > 1 {
		title = fmt.Sprintf("Question %d of %d", s.asked+1, n)
	}
	lines := append([]string{s.heading(width, t.dim, title)}, prose(width, t.bold, q.Prompt)...)
	widest := 0
	for _, option := range q.Options {
		widest = max(widest, safetext.Width(safetext.Cut(option, width))+8)
	}
	if len(q.Options) == 0 {
		return append(lines, prose(width, t.dim, "This log has no calls.")...)
	}
	columns := max(1, min(3, (width-1)/widest))
	rows := (len(q.Options) + columns - 1) / columns
	for row := range rows {
		l := newLine(width).gap(1)
		for i := row; i < len(q.Options); i += rows {
			box, p := map[bool]string{false: "( )", true: "[ ]"}[q.Many], plainText
			if slices.Contains(s.chosen, i) {
				box, p = box[:1]+"x"+box[2:], t.attention
			}
			l.add(t.key, strconv.Itoa(i+1)).gap(1).column(p, box+" "+q.Options[i], widest-3)
		}
		lines = append(lines, l.String())
	}
	return lines
}

func (s *quizScreen) verdictLines(width int) []string {
	t, q := &s.theme, s.question()
	words := func(options []int) string {
		if len(options) == 0 {
			return "none"
		}
		return strings.Join(q.Words(options), "; ")
	}
	lines := []string{s.heading(width, t.dim, "")}
	if s.correct {
		lines = append(lines, paragraph(width, t.good, "✓ Right: ", t.good, words(q.Right), 2)...)
	} else {
		lines = append(lines, paragraph(width, t.danger, "✗ You said: ", plainText, words(s.chosen), 2)...)
		lines = append(lines, paragraph(width, t.bold, "  It is:    ", t.bold, words(q.Right), 2)...)
	}
	why := q.Why
	if len(q.Proof) > 0 {
		why += " The lines marked » prove it."
	}
	return append(lines, paragraph(width, plainText, "", plainText, why, 5)...)
}

func (s *quizScreen) hints() []hint {
	scroll, q := hint{"↑/↓", "scroll"}, s.question()
	switch {
	case s.playing():
		return []hint{{"any key", "skip ahead"}}
	case s.answered:
		return []hint{s.hintAs(keys.Open, "next"), scroll}
	}
	var hints []hint
	if len(q.Options) > 0 {
		hints = append(hints, hint{"1-" + strconv.Itoa(len(q.Options)), "choose"})
	}
	if len(s.chosen) > 0 {
		hints = append(hints, s.hintAs(keys.Open, "commit"))
	} else if q.Many {
		hints = append(hints, s.hintAs(keys.Open, "none"))
	}
	return append(hints, scroll)
}
