package runnertest

import (
	"bufio"
	"net/http"
	"strings"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// Stream is an open stream of one session.
type Stream struct {
	session Session
	lines   *bufio.Reader
}

// Stream opens the session's stream with this query.
func (s Session) Stream(query string) Stream {
	s.T.Helper()
	client := http.Client{Timeout: testkit.Patience + time.Second}
	resp, err := client.Do(s.Request(http.MethodGet, s.Path+"/events/stream?"+query, nil))
	testkit.Must(s.T, err)
	s.T.Cleanup(func() { _ = resp.Body.Close() })
	testkit.Equal(s.T, resp.Header.Get("Content-Type"), "text/event-stream")
	return Stream{s, bufio.NewReader(resp.Body)}
}

// Line returns the next line, or "" once the stream has closed.
func (s Stream) Line() string {
	line, _ := s.lines.ReadString('\n')
	return line
}

// Until returns the events up to and including the next of this type.
func (s Stream) Until(last model.Type) []model.Event {
	s.session.T.Helper()
	var events []model.Event
	for line := s.Line(); line != ""; line = s.Line() {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			event, err := model.Decode([]byte(strings.TrimSpace(data)))
			testkit.Must(s.session.T, err)
			events = append(events, event)
			if event.Type == last {
				return events
			}
		}
	}
	s.session.T.Fatalf("the stream closed before %s", last)
	return nil
}
