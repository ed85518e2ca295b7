package hook

import (
	"encoding/json"
	"time"

	"blaiseboard/model"
)

// A hook sends its [Offer] to whoever connects. That may send one answer, and then gets an outcome. Each is a JSON value.
// An installed hook can be older than the board, so a change that is more than a new field needs a new version.
const version = 1

// Offer is a call that a hook holds. It never changes: the next of several questions is a new offer.
type Offer struct {
	Version int `json:"version"`
	// ID is the name of its socket, and begins with the hook's process id.
	ID string `json:"id"`
	// HookStart tells the hook's process from a later one.
	HookStart string          `json:"hook_start"`
	Agent     int             `json:"agent"`
	Session   string          `json:"session"`
	Tool      string          `json:"tool"`
	Input     json.RawMessage `json:"input"`
	// Question is the one that is asked now, of those in the input.
	Question string         `json:"question,omitempty"`
	Options  []model.Option `json:"options,omitempty"`
	Thread   string         `json:"thread,omitempty"`
	Asker    string         `json:"asker,omitempty"`
	Opened   time.Time      `json:"opened"`
	// Hidden is set where the terminal shows no dialog while the hook holds, and the status does not say waiting.
	Hidden bool `json:"hidden,omitempty"`
}

type answer struct {
	Offer   string        `json:"offer"`
	Verdict model.Verdict `json:"verdict"`
	Reason  string        `json:"reason,omitempty"`
	Option  string        `json:"option,omitempty"`
}

type outcome string

const (
	taken      outcome = "taken"
	closed     outcome = "closed"
	ownProcess outcome = "own process"
	unfit      outcome = "unfit"
)
