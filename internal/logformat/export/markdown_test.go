package export_test

import (
	"bytes"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"blaiseboard/internal/logformat/export"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

var (
	tags     = regexp.MustCompile(`<[^>]*>`)
	codeText = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
)

// rendered exports one message, and has another program turn the Markdown into HTML.
func rendered(t *testing.T, title string, from model.Type, words string) string {
	raw := `{"id":"e","type":"` + string(from) + `","content":[{"type":"text","text":` + safetext.Quote(words) + `}]}`
	ticket := &export.Ticket{Facts: func(*model.Summary) []export.Fact { return nil }, GivenBy: func(string) string { return "" }}
	var markdown, page bytes.Buffer
	testkit.Must(t, export.Write(&markdown, model.Summary{ID: "s", Title: title}, model.Events{wire.DecodeOrStandIn([]byte(raw))}, export.Options{Markdown: ticket}))
	testkit.Must(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(markdown.Bytes(), &page))
	return page.String()
}

func TestARequestAndATitleRenderAsTyped(t *testing.T) {
	for _, typed := range []string{
		"Fix the build, please.", "src/__init__.py", "rm build/*/tmp/*.o", `C:\Users\ann\.cache`, "[spec]: https://example.com/a", "1) a &amp; b", "a ``` b ~~c~~",
		"ask @team about www.example.com or a@example.com", "see #12 and [this](https://example.com/a_b_c)", "`@team` `https://example.com`", `\@team|x`,
	} {
		page := rendered(t, typed, model.UserMessage, typed)
		if shown := html.UnescapeString(tags.ReplaceAllString(page, "")); strings.Count(shown, typed) != 2 {
			t.Errorf("%s renders as %s", typed, page)
		}
		if live := codeText.ReplaceAllString(page, ""); strings.Contains(live, "<a ") || strings.Contains(live, "@") {
			t.Errorf("%s is live in %s", typed, page)
		}
	}
}

func TestAnAgentsMarkdownIsKeptUnlessItActs(t *testing.T) {
	for words, want := range map[string]string{
		"**Done**, with `@cache`": "<strong>Done</strong>", "[spec]: https://example.com/a": "[spec]: https://example.com/a", "**Tell** @team": "**Tell** @team",
	} {
		if page := rendered(t, "", model.AgentMessage, words); !strings.Contains(page, want) {
			t.Errorf("%s renders as %s", words, page)
		}
	}
}

func TestAFileIsNamedByItsTitleInAnyScript(t *testing.T) {
	var sessions []export.Session
	for _, title := range []string{"Починить сборку", "../税金の計算", strings.Repeat("я", 100), "?!"} {
		sessions = append(sessions, export.Session{Summary: model.Summary{ID: title, Title: title}, Log: model.Events{}})
	}
	dir := filepath.Join(t.TempDir(), "all")
	testkit.Must(t, export.WriteAll(dir, sessions, export.Options{}))
	entries, err := os.ReadDir(dir)
	testkit.Must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	testkit.Equal(t, names, []string{"01-починить-сборку.jsonl", "02-税金の計算.jsonl", "03-" + strings.Repeat("я", 40) + ".jsonl", "04.jsonl"})
}
