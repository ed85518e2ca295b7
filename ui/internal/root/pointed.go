package root

import (
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
)

// Pointed returns the session at the top screen's cursor, and the id of the event there or "".
func (r *Root) Pointed() (session model.SessionKey, event string) {
	if pointer, points := r.top().(screen.Pointer); points {
		return pointer.Pointed()
	}
	return screen.TraitsOf(r.top()).Session, ""
}
