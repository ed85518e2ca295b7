package wordlog_test

import (
	"testing"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/testkit/wiretest"
)

func TestARequestsInputCountsWhatCameFromTheCache(t *testing.T) {
	e := wiretest.Event(1, `span.model_request_end {"model_usage":{"input_tokens":2,"cache_read_input_tokens":25000,"cache_creation_input_tokens":896,"output_tokens":7}}`)
	if got := new(wordlog.Speaker).Say(e).Text; got != "ended: 25,898 tokens in, 7 out" {
		t.Error(got)
	}
}
