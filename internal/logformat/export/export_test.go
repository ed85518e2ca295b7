package export_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"blaiseboard/feed"
	"blaiseboard/internal/logformat/export"
	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

var everyWay = []export.Options{{}, {Words: true}, {Masker: redact.New()}, {Words: true, Masker: redact.New()}}

func exported(t *testing.T, path string, options export.Options) string {
	t.Helper()
	row, log := logtest.Open(t, feed.Files{Paths: []string{path}})
	var out strings.Builder
	testkit.Must(t, export.Write(&out, row.Summary, log, options))
	return out.String()
}

func expectRoundTrip(t *testing.T, path string) {
	t.Helper()
	before := logtest.Files(path).One(t)
	for _, options := range everyWay {
		text := exported(t, path, options)
		after := logtest.Text(text).One(t)
		if got, want := logtest.Answers(after), logtest.Answers(before); got != want || after.Row.Title != before.Row.Title {
			t.Errorf("%s with %+v\n got %s\nwant %s\nfrom\n%s", path, options, got, want, text)
		}
	}
}

func TestLessonsRoundTrip(t *testing.T) {
	paths, _ := filepath.Glob(testkit.Root(t, "testdata", "logs", "[0-9]*"))
	if len(paths) < 20 {
		t.Fatalf("only %d lessons", len(paths))
	}
	for _, path := range paths {
		expectRoundTrip(t, path)
	}
}

func TestRealCapturesRoundTrip(t *testing.T) {
	for _, capture := range wiretest.Captures(t) {
		expectRoundTrip(t, capture.File)
	}
}

func TestWhatOnlyTheObjectKnewRoundTrips(t *testing.T) {
	fields := []string{
		`"status":"running"`, `"status":"idle","archived_at":"2026-11-03T00:00:00Z"`, `"usage":{"list_cost":{"amount":"777"}}`,
		`"budget":null`, `"budget":{"max_list_cost":{"amount":"5000"}}`,
	}
	for seed := range 40 {
		lines := append(wiretest.Story(rand.New(rand.NewPCG(uint64(seed), 0)), 12), []string{"idle end_turn", "usage 300 300", "idle budget_reached"}[:1+seed%3]...)
		object := fmt.Sprintf(`{"type":"session","id":"sesn_1","updated_at":"2026-11-03T00:00:00Z",%s}`+"\n", fields[seed%len(fields)])
		expectRoundTrip(t, testkit.Write(t, "log", object+wiretest.JSONLines(wiretest.Log(lines...))))
	}
}

func TestUnreadHistoryIsExportedAsAbridged(t *testing.T) {
	log := wiretest.Log("idle end_turn")
	for _, options := range everyWay {
		var out strings.Builder
		testkit.Must(t, export.Write(&out, model.Summary{ID: "s", Unread: true}, log, options))
		if row := logtest.Text(out.String()).One(t).Row; !row.Abridged || row.Events != 1 {
			t.Errorf("%+v gives\n%s", options, &out)
		}
	}
}

func TestRedactedExportHoldsNoSecret(t *testing.T) {
	const address, key = "user@example.com", "sk-ant-dummy-0000000000000000"
	path := testkit.Write(t, address+".jsonl", wiretest.JSONLines(wiretest.Log(
		`session.updated {"title":"for `+address+`"}`, "message use "+key, "call c bash ask mail "+address+" && KEY_1="+key,
		`confirm c deny {"deny_message":"ask `+address+`"}`, "error auth exhausted bad key "+key, "idle end_turn")))
	for _, options := range everyWay {
		text := exported(t, path, options)
		if masked := options.Masker != nil; strings.Contains(text, address) == masked || strings.Contains(text, key) == masked {
			t.Errorf("%+v gives\n%s", options, text)
		}
		for line := range strings.Lines(text) {
			if !options.Words && !json.Valid([]byte(line)) {
				t.Errorf("not JSON: %s", line)
			}
		}
	}
}

func TestFailedWriteIsAnError(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	for _, options := range everyWay {
		if err := export.Write(writer, model.Summary{ID: "s"}, wiretest.Log("running"), options); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%+v: %v", options, err)
		}
	}
}
