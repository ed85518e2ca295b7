package logfile_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/logfile"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

var story = wiretest.Log("running", "message tidy up", "call c1 read allow", "result c1 ok", "call c2 bash ask rm x",
	"idle requires_action c2", "confirm c2 deny", "running", `says it's "done"`, "call c3 bash ask rm y", "usage 125000 200000", "idle requires_action c3")

const storyAnswers = `needs_action (idle requires_action) cost $1,250.00 cap true 200000 abridged false ` +
	`["read" allow ] ["bash" ask deny] ["bash" ask ] verdict for call 2`

const storyInWords = `1  status  running
2  in      message        "tidy up"
3  out     tool call      read {"file_path": "a b"}   permission: allow
4  out     tool result    ok
5  out     tool call      bash {"command": "rm x"}    permission: ask
6  status  idle           stop reason: needs action, waiting on event 5
7  in      confirmation   event 5: deny "Don't."
8  status  running
9  out     message        "it's \"done\""
10 out     tool call      bash {"command": "rm y"}    permission: ask
11 out     usage          list cost so far: $1,250.00 of $2,000.00
12 status  idle           stop reason: needs action, waiting on event 10
`

func each(log model.Events, format, between string) string {
	var parts []string
	for _, e := range log {
		parts = append(parts, fmt.Sprintf(format, e.Raw))
	}
	return strings.Join(parts, between)
}

func indent(text string) string {
	var out bytes.Buffer
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value json.RawMessage
		if decoder.Decode(&value) != nil || json.Indent(&out, value, "", "  ") != nil {
			panic(text)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func array(log model.Events) string { return "[" + each(log, "%s", ",") + "]" }

func page(log model.Events, next string) string {
	return `{"data":` + array(log) + `,"next_page":` + next + `}`
}

const startLine = `{"format":"blaiseboard-recording","version":1,"kind":"start","at":"2026-11-02T09:00:00Z"}` + "\n"

func recorded(log model.Events) string {
	const head = `"at":"2026-11-02T09:00:00Z","source":"s","session":"sesn_1"`
	return startLine + `{"kind":"read",` + head + `,"read":{"whole":true,"current":true}}` + "\n" +
		each(log, `{"kind":"event",`+head+`,"event":%s}`+"\n", "")
}

var histories = map[string]func(model.Events) string{
	"Console array":    func(l model.Events) string { return indent(array(l)) },
	"array on a line":  array,
	"indented objects": func(l model.Events) string { return indent(wiretest.JSONLines(l)) },
	"JSON Lines":       wiretest.JSONLines,
	"page":             func(l model.Events) string { return page(l, "null") },
	"indented page":    func(l model.Events) string { return indent(page(l, "null")) },
	"page with other fields first": func(l model.Events) string {
		return `{"type":"list","has_more":false,"data":` + array(l) + `}`
	},
	"joined pages": func(l model.Events) string {
		return page(l[:5], `"p2"`) + page(nil, `"p3"`) + "\n" + page(l[5:], "null")
	},
	"array of pages": func(l model.Events) string { return "[" + page(l[:5], `"p2"`) + "," + page(l[5:], "null") + "]" },
}

func forms() map[string]string {
	all := map[string]string{
		"plain words":        storyInWords,
		"recording":          recorded(story),
		"recording after jq": indent(recorded(story)),
		"recording by grep":  strings.TrimPrefix(recorded(story), startLine),
		"stream":             ": connected\n\n" + each(story, "event: message\ndata: %s\n\n", ":keepalive\n\n"),
		"stream with no names, and pings": "event: ping\n\n" + each(story, "data:%s\n\n",
			"event: ping\ndata: {\"type\": \"ping\"}\n\ndata: {\"type\":\"event_delta\"}\n\n"),
		"stream after headers": "HTTP/1.1 200 OK\ncontent-type: text/event-stream\n\n" + each(story, "data: %s\n\n", ""),
	}
	for name, write := range histories {
		all[name] = write(story)
	}
	return all
}

func replacing(old, with string) func(string) string {
	return func(s string) string { return strings.ReplaceAll(s, old, with) }
}

var savings = map[string]func(string) string{
	"clean":             func(s string) string { return s },
	"BOM":               func(s string) string { return "\ufeff" + s },
	"UTF-16 PowerShell": func(s string) string { return wiretest.UTF16("\ufeff"+replacing("\n", "\r\n")(s), binary.LittleEndian) },
	"UTF-16 big-endian": func(s string) string { return wiretest.UTF16("\ufeff"+s, binary.BigEndian) },
	"CRLF":              replacing("\n", "\r\n"),
	"CR":                replacing("\n", "\r"),
	"tabs":              replacing("  ", "\t"),
	"NBSP":              replacing(" ", "\u00a0"),
	"curly quotes":      wiretest.Curly,
	"code fence":        func(s string) string { return "```json\n" + s + "\n```\n" },
	"fence in prose":    func(s string) string { return "See this:\n\n```\n" + s + "\n```\n\n[It] stopped.\n" },
	"blank lines":       func(s string) string { return "\n\n" + replacing("\n", "\n\n")(s) },
	"trailing spaces":   replacing("\n", " \t\n"),
	"title":             func(s string) string { return "3 out of 4 sessions, Tuesday\n1. In brief\n\n" + s },
	"no last newline":   strings.TrimSpace,
	"gzip":              wiretest.Gzip,
	"gzip of UTF-16":    func(s string) string { return wiretest.Gzip(wiretest.UTF16("\ufeff"+s, binary.LittleEndian)) },
}

func expectStory(t *testing.T, content string) {
	t.Helper()
	s := logtest.Text(content).One(t)
	if got := logtest.Answers(s); got != storyAnswers || s.Row.Events != len(story) {
		t.Errorf("%d events\n got %s\nwant %s", s.Row.Events, got, storyAnswers)
	}
}

func TestEveryFormReadsTheSameHoweverItWasSaved(t *testing.T) {
	for form, text := range forms() {
		for saving, save := range savings {
			t.Run(form+"/"+saving, func(t *testing.T) { expectStory(t, save(text)) })
		}
	}
}

func TestLetterCaseIsFreeInWordsAndStreamFields(t *testing.T) {
	expectStory(t, strings.ToUpper(storyInWords))
	expectStory(t, strings.NewReplacer("status", "Status", "tool call", "Tool Call", "permission: ask", "Permission: ASK", "needs", "Needs").Replace(storyInWords))
	expectStory(t, each(story, "Event: message\nDATA: %s\n\n", ""))
}

func TestHistorySavedNewestFirst(t *testing.T) {
	backward := slices.Clone(story)
	slices.Reverse(backward)
	for form, write := range histories {
		t.Run(form, func(t *testing.T) { expectStory(t, write(backward)) })
	}
	lines := slices.Collect(strings.Lines(storyInWords))
	slices.Reverse(lines)
	expectStory(t, "# Title\n"+strings.Join(lines, ""))
}

func TestTimesThatTieOrSlipKeepTheServersOrder(t *testing.T) {
	var text string
	for i, e := range story {
		at := story[[]int{0, 0, 2, 1, 4, 4, 4, 7, 9, 8, 11, 11}[i]].At
		text += strings.Replace(string(e.Raw), e.Field("processed_at"), at.Format("2006-01-02T15:04:05.000000Z"), 1) + "\n"
	}
	expectStory(t, text)
}

func directory(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

func listing(t *testing.T, r logtest.Result) string {
	t.Helper()
	testkit.Must(t, r.Err)
	var rows []string
	for _, s := range r.Sessions {
		rows = append(rows, fmt.Sprint(filepath.Base(s.Row.ID), " ", s.Row.State, " ", s.Row.Events))
	}
	return strings.Join(rows, "; ")
}

func TestSessionTakesItsIDFromTheFilesName(t *testing.T) {
	for name, want := range map[string]string{
		"session-events-sesn_01Ab.json": "sesn_01Ab", "session-events-sesn_01Ab (1).json": "sesn_01Ab",
		"Copy of session-events-sesn_01Ab-2.json": "sesn_01Ab", "old sesn_01Ab.json": "sesn_01Ab", "night.jsonl.gz": "night",
	} {
		if got := logtest.Files(testkit.Write(t, name, array(story))).One(t).Row.ID; got != want {
			t.Errorf("%s gives the id %q, want %q", name, got, want)
		}
	}
}

func TestOnlyCopiesOfOneConsoleExportMerge(t *testing.T) {
	const finished = "1 status running\n2 status idle stop reason: finished\n"
	dir := directory(t, map[string]string{
		"session-events-sesn_1.json": array(story[:4]), "session-events-sesn_1 (1).json": array(story),
		"session-events-sesn_1.txt": finished, "sesn_2-a.txt": finished, "sesn_2-b.txt": storyInWords,
		"sesn_x_1.json": array(story), "sesn_x_2.json": array(story[:2]),
	})
	const want = "sesn_2 finished 2; sesn_2-b.txt needs_action 12; sesn_x_1 needs_action 12; sesn_x_2 running 2; " +
		"sesn_1 needs_action 12; session-events-sesn_1.txt finished 2"
	if got := listing(t, logtest.Files(dir)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDirectoriesAndSeveralFiles(t *testing.T) {
	dir := directory(t, map[string]string{
		"a/log.json": array(story), "b/log.json": array(story[:1]), "c.gz": wiretest.Gzip(storyInWords),
		"README.md": "Notes.\n", "package.json": `{"name":"x"}`, "picture.png": strings.Repeat("\x89\x00\x00\x00\x00", 50),
		".git/log.json": "{broken", ".hidden": "{broken",
	})
	r := logtest.Files(dir)
	if got := listing(t, r); got != "log needs_action 12; log.json running 1; c needs_action 12" || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "skipped 3 files") {
		t.Errorf("got %s, warnings %q", got, r.Warnings)
	}
	if got := listing(t, logtest.Files(filepath.Join(dir, "c.gz"), filepath.Join(dir, "b"))); got != "c needs_action 12; log running 1" {
		t.Errorf("got %s", got)
	}
}

func TestSessionObjectsNameTheEventsBesideThem(t *testing.T) {
	object := func(id string) string { return `{"type":"session","id":"` + id + `","title":"T"}` + "\n" }
	if got := listing(t, logtest.Text(object("a")+array(story)+object("b")+array(story[:1]))); got != "a needs_action 12; b running 1" {
		t.Errorf("got %s", got)
	}
	if s := logtest.Text(array(story) + object("a")).One(t); s.Row.Title != "T" || s.Row.Events != len(story) {
		t.Errorf("an object after its events gives %+v", s.Row)
	}
}

func TestUnknownEventWithADataFieldIsKept(t *testing.T) {
	s := logtest.Text(indent(`{"data":{"a":1},"id":"e0","type":"novel.event"}` + wiretest.JSONLines(story))).One(t)
	if s.Row.Events != len(story)+1 {
		t.Errorf("%d events", s.Row.Events)
	}
}

func TestRealCapturesGiveTheirStatedAnswers(t *testing.T) {
	orNull := func(cents model.Cents, known bool) int {
		if !known {
			return -1
		}
		return int(cents)
	}
	for _, want := range wiretest.Captures(t) {
		for saving, save := range savings {
			t.Run(filepath.Base(want.File)+"/"+saving, func(t *testing.T) {
				s := logtest.Text(save(testkit.Read(t, want.File))).One(t)
				r := s.Row
				got := wiretest.Capture{File: want.File, State: string(r.State), Calls: len(s.Ledger.Reports()),
					Cost: orNull(r.Cost.Cents, r.Cost.Known), Cap: orNull(r.Cap.Cents, r.Cap.Set), Events: r.Events}
				if got != want {
					t.Errorf("got %+v, want %+v", got, want)
				}
			})
		}
	}
}

func TestEachLessonEndsInItsState(t *testing.T) {
	const want = `01-finished finished []
02-asks needs_action [5 verdict]
03-allowed finished []
04-denied finished []
05-cap budget_reached []
06-refused refused []
07-terminated terminated []
08-cap-by-a-cent budget_reached []
09-cap-raised finished []
10-retried finished []
11-out-of-credit failed []
12-interrupted interrupted []
13-two-calls needs_action [4 verdict]
14-custom-tool needs_action [7 result]
15-still-running running []
16-sub-agent needs_action [5 verdict]
17-late-interrupt finished []
18-voided interrupted []
19-tool-server finished []
20-already-answered queued []
21-worker needs_action [4 worker]
sesn_dropped needs_action [sevt_05 verdict]
23-goal-not-met failed []
24-open-run running []
25-waits-while-running needs_action [5 verdict]
26-custom-tool-asks needs_action [3 result]
27-clone-failed finished []
`
	r := logtest.Files(testkit.Root(t, "testdata", "logs"))
	testkit.Must(t, r.Err)
	got := ""
	for _, s := range r.Sessions {
		var waits []string
		for _, c := range s.Row.Waiting {
			waits = append(waits, c.ID, string(c.Need()))
		}
		got += fmt.Sprintln(s.Row.ID, s.Row.State, waits)
		if s.Row.Title == "" {
			t.Errorf("%s has no title", s.Row.ID)
		}
	}
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestARecordingWithItsKeysSortedReadsTheSame(t *testing.T) {
	frozen := testkit.Read(t, testkit.Root(t, "internal", "logformat", "recording", "testdata", "recording-v1.jsonl"))
	var sorted strings.Builder
	for line := range strings.Lines(frozen) {
		sorted.WriteString(gjson.Get(line, `@pretty:{"sortKeys":true}`).Raw)
	}
	kinds := func(text string) (found []string) {
		reader := logfile.Reader{Warn: func(string) {}, Each: func(item *logfile.Item) { found = append(found, string(item.Line.Kind)) }}
		testkit.Must(t, reader.ReadContent("recording", strings.NewReader(text)))
		return found
	}
	if got, want := kinds(sorted.String()), kinds(frozen); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
