package mockmodel

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

// stream writes one reply as server-sent events.
type stream struct {
	to        http.ResponseWriter
	gap       time.Duration
	beforeEnd func()
}

// event sends an event of a type, with more fields.
func (s *stream) event(kind, fields string, args ...any) {
	_, _ = fmt.Fprintf(s.to, "event: %s\n", kind)
	s.data(`{"type":"`+kind+`"`+fields+"}", args...)
}

func (s *stream) data(format string, args ...any) {
	_, _ = fmt.Fprintf(s.to, "data: "+format+"\n\n", args...)
	_ = http.NewResponseController(s.to).Flush()
}

func (s *stream) pause() { time.Sleep(s.gap) }

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

func newID(prefix string) string { return quote(prefix + rand.Text()) }
