package screentest

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-cmp/cmp"

	"blaiseboard/model"
	"blaiseboard/ui/internal/text"
)

// Frame returns the whole screen as text.
func (s *Stage) Frame() string {
	var frame strings.Builder
	for _, line := range s.Root.View() {
		frame.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return frame.String()
}

// See checks that the frame holds all of the texts. One that starts with ! must be absent.
func (s *Stage) See(texts ...string) {
	s.tb.Helper()
	frame := s.Frame()
	for _, wanted := range texts {
		words, absent := strings.CutPrefix(wanted, "!")
		if strings.Contains(frame, words) == absent {
			s.tb.Fatalf("want %q, on this frame:\n%s", wanted, frame)
		}
	}
}

// StyleOf returns the style of the first span that holds some words.
func (s *Stage) StyleOf(words string) text.Style {
	s.tb.Helper()
	for _, line := range s.Root.View() {
		for _, span := range line.Spans() {
			if strings.Contains(span.Text, words) {
				return span.Style
			}
		}
	}
	s.tb.Fatalf("no span holds %q, on this frame:\n%s", words, s.Frame())
	return text.Plain
}

// Golden checks the frame against testdata/NAME.golden. With UPDATE_GOLDEN=1 it writes that file.
func (s *Stage) Golden(name string) {
	s.tb.Helper()
	s.GoldenTop(name, len(s.Root.View()))
}

// GoldenTop is [Stage.Golden] for the first rows of the frame.
func (s *Stage) GoldenTop(name string, rows int) {
	s.tb.Helper()
	path := filepath.Join("testdata", name+".golden")
	frame := strings.Join(strings.SplitAfter(s.Frame(), "\n")[:rows], "")
	if os.Getenv("UPDATE_GOLDEN") == "1" {
		s.must(os.MkdirAll("testdata", 0o750))
		s.must(os.WriteFile(path, []byte(frame), 0o600))
	}
	want, err := os.ReadFile(path)
	s.must(err)
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(frame, "\n")); diff != "" {
		s.tb.Errorf("the frame is not %s. If it is right, run with UPDATE_GOLDEN=1.\n%s", path, diff)
	}
}

// WantSent checks every command that has reached the source.
func (s *Stage) WantSent(want ...model.Command) {
	s.tb.Helper()
	if diff := cmp.Diff(want, s.Sent); diff != "" {
		s.tb.Fatalf("the commands differ (-want +sent):\n%s\non this frame:\n%s", diff, s.Frame())
	}
}

func (s *Stage) must(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}
