package render_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/text"
)

func draw(passages []render.Passage) string {
	var document render.Document
	document.Set(passages...)
	var rows []string
	for _, line := range document.View(60, 100) {
		rows = append(rows, strings.TrimRight(line.String(), " "))
	}
	return "\n" + strings.Join(rows, "\n")
}

func TestInputs(t *testing.T) {
	for input, want := range map[string]string{
		`{"command":"make \u0026\u0026 x $(y) \u003e z","timeout":5}`: `
 1 make &&
 2 x $(
 3   y
   ) > z

   timeout: 5`,
		`{"command":"cat <<EOF\nrm x\nEOF"}`: `
 $ cat <<EOF
 │ rm x
 │ EOF`,
		`{"command":"echo 'open; rm x"}`: `
 $ echo 'open; rm x`,
		`{"file_path":"a.go","old_string":"keep\nold\n","new_string":"keep\nnew\nmore"}`: `
   edit a.go  +2 −1
   keep
 - old⏎
 + new
 + more`,
		`{"path":"a.py","content":"a\n\n\n\n\n\n\n\n\n\tb\u202e\n"}`: `
    write a.py  10 lines
  1 a⟨8 line breaks⟩
 10 ⇥ b<U+202E>⏎`,
		`{"body":"One\n\nforce: false","force":"true","to":[{"a":null}],"force":true,"":""}`: `
   body:
 │ One
 │
 │ force: false
   force: "true"
   to:
     [0]:
       a: null
   force: true
   : ""`,
		`{"a":"⚠\ufe0f` + strings.Repeat("=", 50) + strings.Repeat(` \t`, 50) + `."}`: `
   a: ⚠<U+FE0F>⟨50 × =⟩⟨50 spaces, 50 tabs⟩.`,
	} {
		if got := draw(render.Input(input)); got != want {
			t.Errorf("%s gives%s\nwant%s", input, got, want)
		}
	}
}

func inStyle(spans []text.Span, style text.Style) (words []string) {
	for _, span := range spans {
		if span.Style == style {
			words = append(words, span.Text)
		}
	}
	return words
}

func TestOnlyTheChangedWordsOfADiffAreMarked(t *testing.T) {
	diff := render.NewDiff("a.go", "return total(a, b)\n", "return total(a, c) + 1\n")
	gone, come := inStyle(diff.Passages[0].Spans, text.Removed|text.Reverse), inStyle(diff.Passages[1].Spans, text.Good|text.Reverse)
	if !slices.Equal(gone, []string{"b"}) || !slices.Equal(come, []string{"c", " + 1"}) || len(inStyle(diff.Passages[1].Spans, text.Keyword)) != 1 {
		t.Errorf("got %+v", diff)
	}
}

var someLanguages = strings.Fields("go py ts rs c rb php sh Makefile Dockerfile sql json yml html css md")

func TestEveryLanguageIsHighlighted(t *testing.T) {
	for _, language := range someLanguages {
		if got := inStyle(render.Highlight("src/"+language, "x = 42"), text.Literal); !slices.Equal(got, []string{"42"}) {
			t.Errorf("%s: got %q", language, got)
		}
	}
}

func FuzzHighlightsAndDiffsKeepTheirText(f *testing.F) {
	f.Add(uint8(0), "a := \"b\r\n\xff/* é", "// c\n\nd\n")
	f.Add(uint8(7), "", "\n")
	f.Fuzz(func(t *testing.T, n uint8, before, after string) {
		language := someLanguages[int(n)%len(someLanguages)]
		if got := text.Join(render.Highlight(language, before)); got != before {
			t.Errorf("highlighting gives %q", got)
		}
		passages := render.NewDiff(language, before, after).Passages
		for without, want := range map[string]string{"+": before, "-": after} {
			var lines []string
			for _, p := range passages {
				if p.Sign.Text != without {
					lines = append(lines, text.Join(p.Spans))
				}
			}
			got := strings.Join(lines, "\n")
			if strings.ReplaceAll(got, "⏎", "") != strings.ReplaceAll(strings.TrimSuffix(want, "\n"), "⏎", "") {
				t.Errorf("without %s the diff is %q, want %q", without, got, want)
			}
		}
	})
}

// Bubble Tea cuts each line to the terminal's width, by its own tables.
func TestBubbleTeaFindsNoCharacterWiderThanWeDo(t *testing.T) {
	for r := range rune(0x32400) {
		if !unicode.IsPrint(r) {
			continue
		}
		safe := safetext.Line("a" + string(r) + " " + string(r))
		if ansi.StringWidth(safe) > safetext.Width(safe) {
			t.Errorf("%U takes %d cells, and we measure %d", r, ansi.StringWidth(safe), safetext.Width(safe))
		}
	}
}
