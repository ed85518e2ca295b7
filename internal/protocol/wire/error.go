package wire

// Error is a refusal of a request, with the status that it is sent under.
type Error struct {
	Status  int          `json:"-"`
	Type    string       `json:"type"`
	Message string       `json:"message"`
	Details ErrorDetails `json:"details,omitzero"`
}

// ErrorDetails gives a program the cause of an error.
type ErrorDetails struct {
	Code string `json:"error_code"`
}

// TooManyStreams is the code with which the runner refuses a stream that it has no room for.
const TooManyStreams = "too_many_streams"

func (e *Error) Error() string { return e.Message }

// ErrorBody is the body of an answer that is an error.
type ErrorBody struct {
	Type      string `json:"type"`
	Error     *Error `json:"error"`
	RequestID string `json:"request_id"`
}
