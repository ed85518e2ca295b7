package conformance

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"blaiseboard/feed"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

const (
	streamEvents  = 256_000
	streamSession = "sesn_bench"
	greeting      = ": connected\n\n"
	streamLimit   = 10 * time.Minute
)

// frames is the whole stream, rendered once so that the server is never the limit.
// It joins four stretches of the realistic session, which hold one event each of 1, 4, 7 and 10 MiB.
var frames = sync.OnceValue(func() []byte {
	const stretch, apart, first = streamEvents / 4, 256_000, 32_000
	var out []byte
	for i := range streamEvents {
		n := first + i/stretch*apart + i%stretch
		out = append(out, "event: message\ndata: "...)
		out = wiretest.Realistic(out, n, wiretest.Epoch.Add(time.Duration(n)*time.Millisecond))
		out = append(out, "\n\n"...)
	}
	return out
})

// serveStream serves one session, whose stream opens at once and carries nothing until release is called.
func serveStream(b *testing.B) (host *hostmock.Host, release func()) {
	host = hostmock.Start(b)
	host.Add(streamSession, "One stream")
	released := make(chan struct{})
	host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/events/stream") {
			return false
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, greeting)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-released:
			_, _ = w.Write(frames())
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		case <-r.Context().Done():
		}
		return true
	})
	return host, func() { close(released) }
}

// streamReader opens the stream. Its readAll returns once every event is in.
type streamReader func(b *testing.B, url string) (readAll, stop func())

// BenchmarkOneStream times three readers of the same bytes, from the first event to the last.
func BenchmarkOneStream(b *testing.B) {
	b.Run("ours", func(b *testing.B) { benchmarkReader(b, reduceOnBoard) })
	b.Run("sdk", func(b *testing.B) { benchmarkReader(b, decodeWithSDK) })
	b.Run("raw", func(b *testing.B) { benchmarkReader(b, discardBytes) })
}

func benchmarkReader(b *testing.B, open streamReader) {
	b.SetBytes(int64(len(frames())))
	b.StopTimer()
	b.ResetTimer()
	for range b.N {
		host, release := serveStream(b)
		readAll, stop := open(b, host.URL)
		b.StartTimer()
		release()
		readAll()
		b.StopTimer()
		stop()
		host.Stop()
	}
	b.ReportMetric(float64(b.N*streamEvents)/b.Elapsed().Seconds(), "events/s")
}

func reduceOnBoard(b *testing.B, url string) (readAll, stop func()) {
	board, err := feed.New(feed.Options{Sources: []feed.Source{{Name: "bench", URL: url, Key: hostmock.Key}}})
	testkit.Must(b, err)
	view := board.View()
	board.Start()
	until := func(what string, met func(*model.Row) bool) *model.Row {
		for limit := time.After(streamLimit); ; {
			select {
			case <-view.Changed():
			case <-limit:
				b.Fatalf("gave up waiting until %s", what)
			}
			if rows := view.Update().Rows; len(rows) > 0 && met(rows[0]) {
				return rows[0]
			}
		}
	}
	until("the row is live", func(row *model.Row) bool { return row.Link.State == model.Live })
	readAll = func() {
		row := until("the row has every event", func(row *model.Row) bool { return row.Events >= streamEvents })
		testkit.Equal(b, row.Events, streamEvents)
		testkit.Equal(b, row.State, model.Finished)
	}
	return readAll, func() { testkit.Must(b, board.Close()) }
}

func decodeWithSDK(b *testing.B, url string) (readAll, stop func()) {
	events := connect(url, hostmock.Key).Sessions.Events.StreamEvents(
		b.Context(), streamSession, sdk.BetaSessionEventStreamParams{}, option.WithRequestTimeout(streamLimit))
	readAll = func() {
		for n := range streamEvents {
			if !events.Next() {
				b.Fatalf("the stream ended after %d events: %v", n, events.Err())
			}
		}
		testkit.Equal(b, events.Current().Type, string(model.SessionIdle))
	}
	return readAll, func() { _ = events.Close() }
}

func discardBytes(b *testing.B, url string) (readAll, stop func()) {
	resp, err := http.Get(url + "/v1/sessions/" + streamSession + "/events/stream") //nolint:bodyclose // stop closes it.
	testkit.Must(b, err)
	readAll = func() {
		_, err := io.CopyN(io.Discard, resp.Body, int64(len(greeting)+len(frames())))
		testkit.Must(b, err)
	}
	return readAll, func() { _ = resp.Body.Close() }
}
