package player

import (
	"fmt"
	"time"

	"blaiseboard/ui/internal/screen"
)

const catchUpEvery = 100 * time.Millisecond

// catchUp takes in what has loaded, until all has. Then the replay plays, unless the operator has taken over.
func (p *player) catchUp() screen.Action {
	opening, percent, done, err := p.timeline.CatchUp()
	if err != nil {
		return screen.Quit{} // Whoever opened the timeline reports it.
	}
	if done && p.loading == "" {
		return p.play()
	}
	p.openAt(opening)
	switch {
	case !p.touched:
		p.timeline.Seek(opening)
	case p.aim > 0 && !p.playing:
		p.timeline.Seek(p.momentAt(p.aim))
	}
	if !p.playing {
		p.clock = p.timeline.Time(p.timeline.Position())
	}
	p.playing = p.playing && !p.atEnd()
	p.loading = loadingWords(percent, done)
	switch {
	case !done:
		return screen.After{Delay: catchUpEvery, Then: p.catchUp}
	case p.touched:
		return nil
	}
	return p.play()
}

func loadingWords(percent int, done bool) string {
	switch {
	case done:
		return ""
	case percent < 0:
		return "loading"
	}
	return fmt.Sprintf("loading %d%%", percent)
}
