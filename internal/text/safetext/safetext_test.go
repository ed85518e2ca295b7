package safetext_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"blaiseboard/internal/text/safetext"
)

// hazard is written from Unicode's categories, and not from the package's own test.
func hazard(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Cs, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Variation_Selector) ||
		unicode.Is(unicode.Zs, r) && r != ' ' || strings.ContainsRune("\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\ufffc", r)
}

func expectSafe(t *testing.T, text string) {
	t.Helper()
	if !utf8.ValidString(text) || strings.ContainsFunc(text, hazard) {
		t.Fatalf("not safe: %+q", text)
	}
}

func TestNoCharacterComesOutAsAHazard(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		if r > 0x20000 && r>>12 != 0xE0 && r%97 != 0 {
			continue
		}
		text := safetext.Line("a" + string(r))
		expectSafe(t, text)
		if text == "a" {
			t.Fatalf("%U is hidden", r)
		}
	}
}

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本 👍🏽 हिन्दी":            "plain é 日本 👍🏽 हिन्दी",
		"\x1b]0;x\a\r\n\t\x7f":            "␛]0;x␇␍⏎⇥ ␡",
		"a\u202eb\u200b\u009b\xff":        "a<U+202E>b<U+200B><U+009B><0xFF>",
		"⚠\ufe0f a\ufe0f":                 "⚠ a<U+FE0F>",
		"\u0301a\u0301\u0301\u0301\u0301": "<U+0301>a\u0301\u0301\u0301<U+0301>",
		"👍🏽🏽🏽🏽":                           "👍🏽🏽🏽<U+1F3FD>",
		"a\uff9e\uff9e\uff9e\uff9e":       "a\uff9e\uff9e\uff9e<U+FF9E>",
		"a\u09be\u09be\u09be\u09be":       "a\u09be\u09be\u09be<U+09BE>",
		"\u1100\u1100\u1100\u1100\u1100":  "\u1100\u1100\u1100\u1100<U+1100>",
		"क्क्क्क्क":                       "क्क्क्क<U+094D>क",
	} {
		if got := safetext.Line(text); got != want {
			t.Errorf("%+q gives %+q, want %+q", text, got, want)
		}
	}
	if got := safetext.Lines("a\x1b\nb"); got != "a␛\nb" {
		t.Errorf("Lines gives %q", got)
	}
}

func TestLayout(t *testing.T) {
	got := []string{safetext.Cut("abcdef", 6), safetext.Cut("abcdefg", 6), safetext.Fit("日本語", 4), safetext.Cut("a", 0)}
	if want := []string{"abcdef", "abcde…", "日… ", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	rows := safetext.Wrap("three words here\n\nx", 8)
	if want := []safetext.Segment{{"three ", false}, {"words ", true}, {"here", true}, {"", false}, {"x", false}}; !slices.Equal(rows, want) {
		t.Errorf("got %v", rows)
	}
}

var seeds = []string{"a b\tc\r\n\x1b[31m", "日本語 👨\u200d👩 🇫🇷🇫🇷", "e\u0301\u0301\u0301\u0301 \u0301", "\xff\u202e⸻", "각\u1100\u1161 ൎൎൎ"}

func FuzzLine(f *testing.F) {
	for i, text := range seeds {
		f.Add(text, uint8(3*i+1))
	}
	f.Fuzz(func(t *testing.T, text string, columns uint8) {
		line, width := safetext.Line(text), int(columns%40)
		expectSafe(t, line)
		if safetext.Line(line) != line {
			t.Errorf("%+q changes again", line)
		}
		if got, want := safetext.Width(line), uniseg.StringWidth(line); got < want {
			t.Errorf("%+q is %d wide, not %d", line, want, got)
		}
		cut := safetext.Cut(text, width)
		expectSafe(t, cut)
		if safetext.Width(cut) > width || cut != line && width > 0 && !strings.HasSuffix(cut, "…") {
			t.Errorf("cut to %d: %+q", width, cut)
		}
		if fitted := safetext.Fit(text, width); safetext.Width(fitted) != width {
			t.Errorf("fitted to %d: %+q", width, fitted)
		}
	})
}

func FuzzWrapLosesNothingAndKeepsToItsWidth(f *testing.F) {
	for i, text := range seeds {
		f.Add(text, uint8(i))
		f.Add(text, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, columns uint8) {
		width, joined := 1+int(columns%40), ""
		for i, row := range safetext.Wrap(text, width) {
			expectSafe(t, row.Text)
			if uniseg.StringWidth(row.Text) > width {
				t.Errorf("%+q is wider than %d", row.Text, width)
			}
			if i > 0 && !row.Continued {
				joined += "\n"
			}
			joined += row.Text
		}
		// In the narrowest rows a wide character is spelled out, which only makes the text longer.
		if want := safetext.Lines(text); joined != want && (width >= 12 || len(joined) < len(want) || strings.Count(joined, "<U+") <= strings.Count(want, "<U+")) {
			t.Errorf("got %+q, want %+q", joined, want)
		}
	})
}

func FuzzJSONKeepsItsValue(f *testing.F) {
	f.Add("{\"a\u202e\":\r\n\t[\"\x7f\U000E0041\u0085<\"]}")
	f.Add("not JSON \x1b[2J")
	f.Fuzz(func(t *testing.T, text string) {
		safe := safetext.JSON(text)
		expectSafe(t, strings.NewReplacer("\n", "", "\t", "").Replace(safe))
		var before, after any
		if json.Unmarshal([]byte(text), &before) == nil && (json.Unmarshal([]byte(safe), &after) != nil || !reflect.DeepEqual(before, after)) {
			t.Errorf("%+q became %+q", text, safe)
		}
		quoted := safetext.Quote(text)
		expectSafe(t, quoted)
		if json.Unmarshal([]byte(quoted), &after) != nil || after != string([]rune(text)) {
			t.Errorf("%+q is quoted as %s", text, quoted)
		}
	})
}
