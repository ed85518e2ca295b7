package guard

import "time"

// Stroke is what a key is, as far as typing goes.
type Stroke int

// The strokes.
const (
	// Character may be part of some prose.
	Character Stroke = iota
	// Control is a key such as Enter, or one that only moves the cursor. It continues a run of typing, but never starts one.
	Control
)

// Typing tells a lone key from one in a run of typing, such as prose that was meant for another window.
type Typing struct {
	quietAt time.Time
	// InRun is set where the last key came in a run.
	InRun bool
	// Stray is set where the last character outside a text field was part of a run. A field that
	// it opened may then hold the rest of that prose.
	Stray bool
	// justOpened is set until the key after that character.
	justOpened bool
}

// Press takes each key, and whether a text field gets it.
func (t *Typing) Press(now time.Time, stroke Stroke, inField bool) {
	t.InRun = now.Before(t.quietAt)
	if t.InRun || stroke == Character {
		t.quietAt = now.Add(Quiet)
	}
	switch {
	case stroke != Character:
	case !inField:
		t.Stray = t.InRun
	case t.justOpened && t.InRun:
		t.Stray = true
	}
	t.justOpened = stroke == Character && !inField
}

// QuietAt is when the next key would stand alone.
func (t *Typing) QuietAt() time.Time { return t.quietAt }
