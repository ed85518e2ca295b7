package decisions

import "time"

// Note is what an operator wrote about a session, for whoever comes next.
type Note struct {
	At      time.Time `json:"at"`
	Who     string    `json:"who"`
	Source  string    `json:"source"`
	Session string    `json:"session"`
	Title   string    `json:"title,omitempty"`
	Text    string    `json:"text"`
}
