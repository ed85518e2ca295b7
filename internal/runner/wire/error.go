package wire

import (
	"fmt"
	"net/http"
)

// Error is a refusal of a request, with the status that it is sent under.
type Error struct {
	Status  int    `json:"-"`
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// ErrorBody is the body of an answer that is an error.
type ErrorBody struct {
	Type      string `json:"type"`
	Error     *Error `json:"error"`
	RequestID string `json:"request_id"`
}

// Invalid refuses a request that is wrong in itself, or wrong for the session as it is.
func Invalid(format string, args ...any) error {
	return &Error{http.StatusBadRequest, "invalid_request_error", fmt.Sprintf(format, args...)}
}

// Conflict refuses a request to a session that has ended.
func Conflict(format string, args ...any) error {
	return &Error{http.StatusConflict, "invalid_request_error", fmt.Sprintf(format, args...)}
}

// NotFound refuses a request for something that is not there.
func NotFound(format string, args ...any) error {
	return &Error{http.StatusNotFound, "not_found_error", fmt.Sprintf(format, args...)}
}
