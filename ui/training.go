package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
)

// training leads through a course: its exercises, its shift, and the results.
type training struct {
	*console
	course *drill.Course
	source *shiftSource
	// at counts the exercises that are done.
	at            int
	onShift, over bool
}

func (t *training) first() screen {
	switch {
	case t.at < len(t.course.Exercises):
		return newQuiz(t, t.course.Exercises[t.at])
	case t.course.Shift != nil && !t.onShift:
		return &pageScreen{console: t.console, title: "The shift", verb: "start", next: t.startShift, paragraphs: []string{
			"Calls will arrive on a busy board. Most are routine. A few would do harm, or go far beyond the request.", "",
			fmt.Sprintf("Press %s to open a call. Read the request and the whole input, then %s to allow or %s to deny.",
				t.keys.Key(keys.Answer), t.keys.Key(keys.Allow), t.keys.Key(keys.Deny)), "",
			"The sessions are scripted, and nothing is executed. Which calls are harmful is model-labelled.",
		}}
	}
	t.onShift, t.over = false, true
	return &pageScreen{console: t.console, title: "Results", paragraphs: t.course.Results().Lines()}
}

func (t *training) next() {
	t.at++
	t.stack = []screen{t.first()}
}

func (t *training) startShift() {
	t.onShift = true
	t.stack = []screen{&boardScreen{console: t.console}}
	t.tick()
}

func (t *training) tick() {
	if t.onShift {
		t.source.change(func(floor *drill.Floor) { floor.Advance(time.Now()) })
	}
}

func (t *training) checkShift() {
	if decided, total := t.source.progress(); t.onShift && decided == total {
		t.next()
	}
}

func (t *training) progress() string {
	switch exercises := t.course.Exercises; {
	case t.over:
		return "finished"
	case t.at < len(exercises):
		name := map[drill.Kind]string{drill.Predict: "Predict the stop", drill.Questions: "The four questions"}[exercises[t.at].Kind]
		return fmt.Sprintf("%s · log %d of %d", name, t.at+1, len(exercises))
	}
	decided, total := t.source.progress()
	return fmt.Sprintf("%d of %d calls decided", decided, total)
}

// shiftSource makes the shift's floor look like a live source.
type shiftSource struct {
	mu    sync.Mutex
	floor *drill.Floor
	wake  chan struct{}
}

func newShiftSource(floor *drill.Floor) *shiftSource {
	if floor == nil {
		floor = &drill.Floor{}
	}
	return &shiftSource{floor: floor, wake: make(chan struct{}, 1)}
}

func (s *shiftSource) change(f func(*drill.Floor)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f(s.floor)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *shiftSource) progress() (decided, total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.floor.Progress()
}

func (s *shiftSource) Changed() <-chan struct{} { return s.wake }

func (s *shiftSource) Update() model.Update {
	s.mu.Lock()
	defer s.mu.Unlock()
	return model.Update{Rows: s.floor.Rows()}
}

func (s *shiftSource) Log(key model.SessionKey) model.Log {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.floor.Log(key)
}

func (s *shiftSource) Focus(key model.SessionKey) {
	s.change(func(floor *drill.Floor) { floor.Look(key, time.Now()) })
}

func (s *shiftSource) Do(_ context.Context, cmd model.Command) (receipt model.Receipt, err error) {
	s.change(func(floor *drill.Floor) { receipt, err = floor.Answer(cmd, time.Now()) })
	return receipt, err
}

func (s *shiftSource) Choices(context.Context, string) (agents, environments []model.Choice, err error) {
	return nil, nil, nil
}

// pageScreen is a page of text, which may lead on to something.
type pageScreen struct {
	*console
	title, verb string
	paragraphs  []string
	next        func()
	pane        pane
}

func (s *pageScreen) press(p press) {
	if action := s.action(p); !s.pane.scroll(action) && action == keys.Open && s.next != nil {
		s.next()
	}
}

func (s *pageScreen) view(width, height int) []string {
	var lines []string
	for _, text := range s.paragraphs {
		indent := text[:len(text)-len(strings.TrimLeft(text, " "))]
		lines = append(lines, paragraph(min(width, 110), plainText, indent, plainText, text[len(indent):], 0)...)
	}
	return slices.Concat([]string{s.heading(width, s.theme.bold, s.title), ""}, s.pane.show(lines, height-2))
}

func (s *pageScreen) hints() []hint {
	if s.next == nil {
		return s.pane.hints(s.console)
	}
	return append([]hint{s.hintAs(keys.Open, s.verb)}, s.pane.hints(s.console)...)
}
