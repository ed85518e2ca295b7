package logfile_test

import (
	"bytes"
	"errors"
	"testing"

	"blaiseboard/internal/logformat/logfile"
	"blaiseboard/internal/logformat/recording"
	"blaiseboard/model"
)

func TestRelayKeepsOrderAndBytesThoughTheReaderReusesThem(t *testing.T) {
	const total = 50_000
	body := func(into []byte, n int) []byte {
		size := n % 700
		if n%5000 == 1 {
			size = 1 << 20
		}
		return append(into[:0], bytes.Repeat([]byte{byte(n)}, size)...)
	}
	broken, got := errors.New("broken"), 0
	err := logfile.Relay(func(each func(*logfile.Item)) error {
		item := logfile.Item{Line: &recording.Line{Kind: recording.Event}}
		for n := range total {
			item.Event = model.Event{Raw: body(item.Event.Raw, n)}
			each(&item)
		}
		return broken
	}, func(item *logfile.Item) {
		if !bytes.Equal(item.Event.Raw, body(nil, got)) {
			t.Fatalf("item %d has other bytes", got)
		}
		got++
	})
	if got != total || !errors.Is(err, broken) {
		t.Errorf("got %d items and %v", got, err)
	}
}
