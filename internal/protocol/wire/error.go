package wire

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
