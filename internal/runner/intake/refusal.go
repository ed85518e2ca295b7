// Package intake checks the requests that reach the runner, and words their refusals.
package intake

import (
	"fmt"
	"net/http"

	"blaiseboard/internal/protocol/wire"
)

// Invalid refuses a request that is wrong in itself, or wrong for the session as it is.
func Invalid(format string, args ...any) error {
	return &wire.Error{Status: http.StatusBadRequest, Type: "invalid_request_error", Message: fmt.Sprintf(format, args...)}
}

// Conflict refuses a request to a session that has ended.
func Conflict(format string, args ...any) error {
	return &wire.Error{Status: http.StatusConflict, Type: "invalid_request_error", Message: fmt.Sprintf(format, args...)}
}

// NotFound refuses a request for something that is not there.
func NotFound(format string, args ...any) error {
	return &wire.Error{Status: http.StatusNotFound, Type: "not_found_error", Message: fmt.Sprintf(format, args...)}
}
