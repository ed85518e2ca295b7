package recording_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/logformat/recording"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

const frozen = "testdata/recording-v1.jsonl"

func event(n int, line string) recording.Line {
	return recording.Line{Kind: recording.Event, Source: "s", Session: "sesn_1", Event: wiretest.Event(n, line).Raw}
}

func open(t *testing.T, path string) *recording.Writer {
	t.Helper()
	w, err := recording.Append(path)
	testkit.Must(t, err)
	w.Write(recording.Line{Kind: recording.Read, Source: "s", Session: "sesn_1", Read: &eventlog.Read{Whole: true, Current: true}}, "")
	return w
}

func record(t *testing.T, path string, lines ...recording.Line) {
	t.Helper()
	w := open(t, path)
	for _, line := range lines {
		w.Write(line, "")
	}
	testkit.Must(t, w.Close())
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes or advisory locks")
	}
}

func TestFrozenSampleOpensWhole(t *testing.T) {
	for text := range strings.Lines(testkit.Read(t, frozen)) {
		line, err := recording.Parse([]byte(text))
		testkit.Must(t, err)
		if again, _ := json.Marshal(line); string(again)+"\n" != text {
			t.Errorf("read %s  as %s", text, again)
		}
	}
	r := logtest.Files(frozen)
	testkit.Must(t, r.Err)
	first, second := r.Sessions[0].Row, r.Sessions[1].Row
	if first.Title != "Frozen" || first.State != model.NeedsAction || first.Events != 2 || second.State != model.Terminated || len(r.Warnings) != 1 {
		t.Errorf("got %+v and %+v, warnings %q", first, second, r.Warnings)
	}
}

func TestRecordingIsPrivate(t *testing.T) {
	needUnix(t)
	path := filepath.Join(t.TempDir(), "r.jsonl")
	for range 2 {
		record(t, path)
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Fatalf("%v, %v", info, err)
		}
		testkit.Must(t, os.Chmod(path, 0o644))
	}
}

func TestLinesReachTheDiskWithoutAClose(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.jsonl")
	w := open(t, path)
	defer w.Close()
	w.Write(event(1, "says hello"), "")
	wiretest.Eventually(t, func() string {
		return wiretest.Unless(strings.Contains(testkit.Read(t, path), "hello"), "not written")
	})
}

func TestAppendingAfterATornLineLosesOnlyThatLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.jsonl")
	record(t, path, event(1, "running"), event(2, "says torn"))
	testkit.Must(t, os.Truncate(path, int64(len(testkit.Read(t, path))-9)))
	indented := event(3, "idle end_turn")
	indented.Event = []byte(strings.ReplaceAll(string(indented.Event), ",", ",\r\n  "))
	record(t, path, indented)
	r := logtest.Files(path)
	testkit.Must(t, r.Err)
	if row := r.Sessions[0].Row; row.State != model.Finished || row.Events != 2 || fmt.Sprint(r.Warnings) != "["+path+":4: skipped a torn last line]" {
		t.Errorf("got %+v, warnings %q", row, r.Warnings)
	}
}

func TestSecondWriterIsRefused(t *testing.T) {
	needUnix(t)
	path := filepath.Join(t.TempDir(), "r.jsonl")
	first := open(t, path)
	if _, err := recording.Append(path); err == nil || !strings.Contains(err.Error(), "another blaiseboard is recording") {
		t.Errorf("got %v", err)
	}
	var writers sync.WaitGroup
	for n := range 200 {
		writers.Go(func() { first.Write(event(n, "says x"), "") })
	}
	writers.Wait()
	testkit.Must(t, first.Close())
	record(t, path, event(200, "running"))
	if got := logtest.Files(path).One(t).Row.Events; got != 201 {
		t.Errorf("%d events", got)
	}
}

func TestOtherFilesAndNewerRecordingsAreLeftUntouched(t *testing.T) {
	for content, want := range map[string]string{
		"my notes\n": "it holds something other than a recording",
		`{"format":"blaiseboard-recording","version":2,"at":5}` + "\n": "version 2, and this release reads up to 1: upgrade blaiseboard",
	} {
		path := testkit.Write(t, "r.jsonl", content)
		if _, err := recording.Append(path); err == nil || !strings.Contains(err.Error(), want) || testkit.Read(t, path) != content {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestKeyIsNeverRecorded(t *testing.T) {
	for _, key := range []string{"dummy-key-0123", `dummy&<key>/"0123`} {
		path := filepath.Join(t.TempDir(), "r.jsonl")
		w := open(t, path)
		w.Write(event(1, "says it is "+key), key)
		w.Write(recording.Line{Kind: recording.Command, Source: "s", Session: "sesn_1", Command: &recording.Done{Error: "bad " + key}}, key)
		testkit.Must(t, w.Close())
		if text := testkit.Read(t, path); strings.Contains(text, "dummy") || strings.Count(text, "[key]") != 2 || logtest.Files(path).Err != nil {
			t.Errorf("recorded %s", text)
		}
	}
}

func TestFullDiskIsAnErrorAndBlocksNothing(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	w := open(t, "/dev/full")
	wiretest.Eventually(t, func() string { return wiretest.Unless(errors.Is(w.Err(), syscall.ENOSPC), fmt.Sprint(w.Err())) })
	for n := range 1000 {
		w.Write(event(n, "says x"), "")
	}
	if err := w.Close(); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("Close gives %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for line := range strings.Lines(testkit.Read(f, frozen)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line, err := recording.Parse([]byte(text))
		if err != nil {
			return
		}
		if !json.Valid([]byte(text)) || line.Kind == "" || line.Kind == recording.Start && line.Version != recording.Version {
			t.Errorf("accepted %q as %+v", text, line)
		}
	})
}
