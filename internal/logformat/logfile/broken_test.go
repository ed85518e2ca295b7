package logfile_test

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"blaiseboard/internal/logformat/logfile"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

const running = `{"id":"e1","type":"session.status_running","processed_at":"2026-11-02T09:00:00Z"}`

func TestBrokenInputNamesFileLineAndCause(t *testing.T) {
	backward := slices.Collect(strings.Lines(recorded(story)))
	slices.Reverse(backward)
	packed := wiretest.Gzip(wiretest.JSONLines(story))
	for _, c := range []struct{ name, content, want string }{
		{"bad JSON", running + "\n" + `{"type":"a.b",oops}`, `:2: invalid JSON: unexpected "o"`},
		{"bad JSON within an event", "[\n{\n\"type\":\"agent.b\",\n\"x\": tru\n}\n]", ":4: invalid JSON"},
		{"torn event", running + "\n" + running[:30], ":2: the JSON is cut short"},
		{"torn array", "[\n" + running + ",\n", ":3: the JSON is cut short"},
		{"lost comma", "[\n" + running + "\n" + running + "]", ":3: invalid JSON: expected , or ]"},
		{"no type", running + "\n\n" + `{"id":"x"}`, `:3: not an event: no "type" field`},
		{"not an object", "[" + running + ",\n7]", ":2: not an event: not a JSON object"},
		{"stray text", running + "\nsegmentation fault\n", `:2: expected a JSON event, but found "segmentation fault"`},
		{"stray text in a later fence", "```\n" + running + "\n```\nThen:\n```\n" + running[1:] + "\n```", ":6: expected a JSON event"},
		{"API error", `{"type":"error","error":{"message":"invalid key"}}`, ":1: an error from the API where events should be: invalid key"},
		{"page in a page", "{\"a\":1,\"data\":[" + running + ",\n{\"b\":1,\"data\":[]}]}", ":2: not an event"},
		{"bad frame", "data: " + running + "\n\nevent: message\ndata: {\"type\":}\n\ndata: " + running, ":4: invalid JSON"},
		{"bad last frame", "data: " + running + "\n\ndata: {\"type\":}\n", ":3: invalid JSON"},
		{"frame without data", "data: " + running + "\n\n" + running, `:3: a line of a stream has lost its "data:"`},
		{"plain words", "Title\n\n1 status running\n2 out tool cal x", `:4: "tool cal x" is not a kind`},
		{"recording torn in the middle", recorded(story[:1]) + `{"kind":"ev` + "\n" + strings.TrimPrefix(recorded(story), startLine), ":4: not a line of a recording"},
		{"recording and then a bare event", recorded(story[:1]) + running, `:4: not a line of a recording: no "kind"`},
		{"recording with an unknown kind", recorded(story[:1]) + `{"kind":"EVENT"}`, `:4: "EVENT" is not a kind of line`},
		{"recording with no session", startLine + `{"kind":"event","event":` + running + `}`, `:2: a broken event line: it lacks "session"`},
		{"recording turned round", strings.Join(backward, ""), ":14: a recording's start comes after"},
		{"newer recording", `{"format":"blaiseboard-recording","version":2,"kind":7,"at":0}`, ":1: a recording of version 2, and this release reads up to 1: upgrade"},
		{"newer run", recorded(story[:1]) + strings.Replace(startLine, ":1,", ":3,", 1), ":4: a recording of version 3"},
		{"torn gzip", packed[:len(packed)-20], "broken gzip"},
		{"torn gzip of words", wiretest.Gzip(storyInWords)[:150], "broken gzip"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := testkit.Write(t, "log", c.content)
			if err := logtest.Files(path).Err; err == nil || !strings.HasPrefix(err.Error(), path+":") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want the file and %q", err, c.want)
			}
		})
	}
	missing := filepath.Join(t.TempDir(), "gone.json")
	if err := logtest.Files(missing).Err; err == nil || !strings.HasPrefix(err.Error(), missing+": ") {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestNoEventsIsAnError(t *testing.T) {
	for _, content := range []string{
		"", "\n\n", "\ufeff", "[]", "{}", `{"data":[],"next_page":null}`, ": connected\n\n:keepalive\n\n", "Only prose.\n", startLine,
		`{"type":"session","id":"sesn_1"}`, `{"type":"session_deleted","id":"sesn_1"}`, "data: {\"type\":\"event_delta\"}\n",
		wiretest.Gzip(""),
	} {
		if err := logtest.Text(content).Err; !errors.Is(err, logfile.ErrNoEvents) {
			t.Errorf("%q gives %v", content, err)
		}
	}
	if err := logtest.Files(directory(t, map[string]string{"README": "Notes."})).Err; !errors.Is(err, logfile.ErrNoEvents) {
		t.Errorf("a directory with no log gives %v", err)
	}
}

func TestWhatIsSkippedIsReported(t *testing.T) {
	whole, torn := recorded(story), `{"kind":"event","at":"2026-`
	stream := each(story, "data: %s\n\n", "")
	for _, c := range []struct{ name, content, want string }{
		{"torn last line", whole + torn, "stdin:15: skipped a torn last line"},
		{"zeros after a torn line", whole + torn + "\x00\x00\x00", "stdin:15: skipped a torn last line"},
		{"torn line before the next run", recorded(story[:3]) + torn + "\n" + whole, "stdin:6: skipped a torn last line"},
		{"torn line and a torn start", whole + torn + "\n" + startLine[:14] + "\n" + startLine, "stdin:16: skipped a torn last line"},
		{"lost lines", whole + `{"kind":"lost","at":"2026-11-02T09:00:00Z"}`, "stdin:15: lines before this one were lost"},
		{"torn last frame", stream + `data: {"a":{"b":1}`, "stdin:25: skipped the last frame"},
		{"error frame", stream + "event: error\ndata: {\"type\":\"error\",\"error\":{\"message\":\"overloaded\"}}\n", "stdin:26: the stream reported an error: overloaded"},
		{"torn first line", running[5:] + "\n" + wiretest.JSONLines(story), "stdin:1: skipped what looks like part of an event"},
		{"page that is not the last", page(story, `"p2"`), `stdin:1: this page has a "next_page", and none follows`},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := logtest.Text(c.content)
			testkit.Must(t, r.Err)
			if !strings.Contains(strings.Join(r.Warnings, "\n"), c.want) || logtest.Answers(r.Sessions[0]) != storyAnswers {
				t.Errorf("warnings %q, answers %s", r.Warnings, logtest.Answers(r.Sessions[0]))
			}
		})
	}
}

func TestRecordingOpensWhereverAKillCutIt(t *testing.T) {
	first, whole := len(recorded(story[:1])), recorded(story[:3])
	for n := first; n <= len(whole); n += 3 {
		r := logtest.Text(whole[:n])
		testkit.Must(t, r.Err)
		want, warnings := strings.Count(whole[:n]+whole[n:min(n+1, len(whole))], "\n")-2, 1
		if whole[n-1] == '\n' || whole[n] == '\n' {
			warnings = 0
		}
		if got := r.Sessions[0].Row.Events; got != want || len(r.Warnings) != warnings {
			t.Fatalf("cut at %d: %d events, want %d; warnings %q", n, got, want, r.Warnings)
		}
	}
}

// endless repeats a text for ever, and counts what was taken.
type endless struct {
	text  string
	taken int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.taken%len(e.text):])
	e.taken += n
	return n, nil
}

func readAll(content io.Reader) (items int, err error) {
	r := logfile.Reader{Each: func(*logfile.Item) { items++ }, Warn: func(string) {}}
	err = r.ReadContent("log", content)
	return items, err
}

func TestLimitsRefuseWithoutReadingOn(t *testing.T) {
	const tooLarge = "larger than the limit of 33 MiB"
	for _, c := range []struct {
		name, head, repeated, want string
		mostMiB                    int
	}{
		{"event", running + "\n" + `{"type":"agent.b","text":"`, "x", "log:2: " + tooLarge, 36},
		{"event in a page", `{"data":[{"type":"agent.b","text":"`, "x", "log:1: an event is " + tooLarge, 36},
		{"open brackets", `{"type":"agent.b","x":`, "[", tooLarge, 36},
		{"line of a stream", `data: {"text":"`, "x", "log:1: " + tooLarge, 36},
		{"frame of many lines", "data: {\n", "data: " + strings.Repeat("1,", 500) + "\n", "log:1: an event is " + tooLarge, 36},
		{"line of a recording", startLine + `{"kind":"`, "x", "log:2: " + tooLarge, 36},
		{"plain words", "1 status running\n", "\n", "larger than the limit of 64 MiB for plain words", 66},
		{"gzip bomb", wiretest.Gzip(running), wiretest.Gzip(strings.Repeat(" ", 8<<20)), "more than 500 times its size", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			rest := &endless{text: strings.Repeat(c.repeated, 1+4096/len(c.repeated))}
			_, err := readAll(io.MultiReader(strings.NewReader(c.head), rest))
			if err == nil || !strings.Contains(err.Error(), c.want) || rest.taken > c.mostMiB<<20 {
				t.Errorf("got %v after %d MiB", err, rest.taken>>20)
			}
		})
	}
}

func TestEventsJustWithinTheLimitsAreRead(t *testing.T) {
	nested := func(depth int) string {
		return `{"type":"agent.b","x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}\n"
	}
	large := `{"type":"agent.b","x":"` + strings.Repeat("x", 32<<20) + `"}`
	if n, err := readAll(strings.NewReader(nested(model.MaxDepth) + large)); n != 2 || err != nil {
		t.Errorf("%d events, %v", n, err)
	}
	if _, err := readAll(strings.NewReader(nested(model.MaxDepth + 1))); err == nil || !strings.Contains(err.Error(), "log:1: not an event: nested deeper than 512") {
		t.Errorf("got %v", err)
	}
}

func TestAFailedReadIsNeverTakenForTheEnd(t *testing.T) {
	for form, text := range forms() {
		// This reader fails once, and then goes on as if nothing had happened.
		if _, err := readAll(iotest.TimeoutReader(strings.NewReader(text))); !errors.Is(err, iotest.ErrTimeout) {
			t.Errorf("%s: got %v", form, err)
		}
	}
}

var located = regexp.MustCompile(`^log:(\d+): `)

func FuzzRead(f *testing.F) {
	for _, text := range forms() {
		f.Add(text[:min(len(text), 700)])
	}
	f.Add("\xff\xfe1\x00 \x00i\x00n\x00")
	f.Fuzz(func(t *testing.T, content string) {
		read := func(content io.Reader) (string, error) {
			var events strings.Builder
			r := logfile.Reader{Warn: func(string) {}, Each: func(item *logfile.Item) {
				if item.Key.ID == "" {
					t.Error("an item has no session")
				}
				if raw := item.Event.Raw; raw != nil {
					if _, err := model.Decode(raw); err != nil {
						t.Errorf("handed over %q: %v", raw, err)
					}
					fmt.Fprintln(&events, item.Key, item.Event.ID, item.Event.Type)
				}
			}}
			err := r.ReadContent("log", content)
			return events.String(), err
		}
		events, err := read(strings.NewReader(content))
		if err == nil && events == "" || err != nil && !strings.HasPrefix(err.Error(), "log:") {
			t.Fatalf("events %q, error %v", events, err)
		}
		if m := located.FindStringSubmatch(fmt.Sprint(err)); m != nil && !strings.HasPrefix(content, "\x1f\x8b") {
			if line, _ := strconv.Atoi(m[1]); line < 1 || line > 1+strings.Count(content, "\n")+strings.Count(content, "\r") {
				t.Errorf("no such line: %v", err)
			}
		}
		if again, other := read(iotest.OneByteReader(strings.NewReader(content))); again != events || fmt.Sprint(other) != fmt.Sprint(err) {
			t.Errorf("byte by byte: %q, %v\nat once: %q, %v", again, other, events, err)
		}
	})
}
