package ui

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"blaiseboard/internal/setup/keys"
)

const (
	playEvery = 50 * time.Millisecond
	// longestQuiet is how much of a quiet stretch is sat through when they are skipped.
	longestQuiet       = 1500 * time.Millisecond
	minSpeed, maxSpeed = 0.25, 64
)

// player moves a timeline on the recording's own clock.
type player struct {
	*console
	timeline Timeline
	// start is the moment at which the replay opened. Those before it only fill the board.
	start     int
	clock     time.Time
	playing   bool
	speed     float64
	skipQuiet bool
	// run numbers the spells of playing, so that the ticks of an earlier one stop.
	run int
	// The bar's place in the last view, for clicks.
	barFrom, barWidth int
}

func newPlayer(c *console, timeline Timeline) *player {
	return &player{console: c, timeline: timeline, start: timeline.Position(), clock: timeline.Time(timeline.Position()), speed: 1, skipQuiet: true}
}

func (p *player) now() time.Time {
	if p.timeline.Timeless() {
		return time.Time{}
	}
	return p.clock
}

func (p *player) atEnd() bool { return p.timeline.Position() == p.timeline.Len()-1 }

func (p *player) play() {
	p.playing = !p.atEnd()
	p.run++
	p.schedule(p.run, time.Now())
}

func (p *player) schedule(run int, last time.Time) {
	p.after(playEvery, func() {
		if p.playing && run == p.run {
			now := time.Now()
			p.advance(min(now.Sub(last), time.Second))
			p.schedule(run, now)
		}
	})
}

func (p *player) advance(elapsed time.Duration) {
	at := p.timeline.Position()
	p.clock = p.clock.Add(time.Duration(float64(elapsed) * p.speed))
	if next := p.timeline.Time(at + 1); p.skipQuiet && next.After(p.clock) && p.clock.Sub(p.timeline.Time(at)) > longestQuiet {
		p.clock = next
	}
	if due := p.momentAt(p.clock); due > at {
		p.show(due)
	}
	if p.atEnd() {
		p.playing, p.clock = false, p.timeline.Time(p.timeline.Position())
	}
}

func (p *player) momentAt(t time.Time) int {
	return sort.Search(p.timeline.Len(), func(i int) bool { return p.timeline.Time(i).After(t) }) - 1
}

func (p *player) show(moment int) {
	p.timeline.Seek(moment)
	p.apply(p.timeline.Update())
}

// seek goes to a moment, and keeps playing only if told to.
func (p *player) seek(moment int, keepPlaying bool) {
	moment = max(0, min(moment, p.timeline.Len()-1))
	p.clock = p.timeline.Time(moment)
	p.show(moment)
	p.playing = p.playing && keepPlaying && !p.atEnd()
}

// seekShare goes to a share of the way through the events. The bar is not in
// time, where one quiet night would crowd every stop into a corner.
func (p *player) seekShare(share float64) { p.seek(int(share*float64(p.timeline.Len()-1)+0.5), true) }

func (p *player) click(x int) {
	if x >= p.barFrom && x < p.barFrom+p.barWidth {
		p.seekShare(float64(x-p.barFrom) / float64(max(1, p.barWidth-1)))
	}
}

// press reports whether the key was the player's.
func (p *player) press(key press) bool {
	at, stops := p.timeline.Position(), p.timeline.Stops()
	switch p.keys.Lookup(key.key, keys.Replay) {
	case keys.Play:
		p.toggle()
	case keys.Faster:
		p.speed = min(p.speed*2, maxSpeed)
	case keys.Slower:
		p.speed = max(p.speed/2, minSpeed)
	case keys.Step:
		p.seek(at+1, false)
	case keys.StepBack:
		p.seek(at-1, false)
	case keys.NextStop:
		p.seekStop(stops, sort.SearchInts(stops, at+1), "later")
	case keys.LastStop:
		p.seekStop(stops, sort.SearchInts(stops, at)-1, "earlier")
	case keys.ToStart:
		p.seek(p.start, true)
	case keys.ToEnd:
		p.seek(p.timeline.Len(), false)
	case keys.SkipQuiet:
		p.skipQuiet = !p.skipQuiet
		p.say(map[bool]string{true: "Skipping the quiet stretches", false: "Playing the quiet stretches"}[p.skipQuiet])
	default:
		tenths, err := strconv.Atoi(key.key)
		if err == nil {
			p.seekShare(float64(tenths) / 10)
		}
		return err == nil
	}
	return true
}

func (p *player) toggle() {
	if p.playing {
		p.playing = false
		return
	}
	if p.atEnd() {
		p.seek(p.start, false)
	}
	p.play()
}

func (p *player) seekStop(stops []int, i int, direction string) {
	if i < 0 || i >= len(stops) {
		p.say("There is no " + direction + " stop")
		return
	}
	p.seek(stops[i], false)
}

func (p *player) view(width int) string {
	t, at, total := &p.theme, p.timeline.Position(), p.timeline.Len()
	mode := "paused "
	if p.playing {
		mode = "playing"
	} else if p.atEnd() {
		mode = "the end"
	}
	place := fmt.Sprintf("%*d/%d", len(strconv.Itoa(total)), at+1, total)
	if now := p.now(); !now.IsZero() && width >= 72 {
		place = now.Local().Format("Jan 2 15:04:05") + "  " + place
	} else if !now.IsZero() {
		place = now.Local().Format("15:04:05")
	}
	l := newLine(width).gap(1).add(t.bold, mode).gap(1).column(plainText, strconv.FormatFloat(p.speed, 'f', -1, 64)+"x", 5)
	p.barFrom, p.barWidth = width-l.room, max(2, l.room-len(place)-2)
	cellOf := func(moment int) int { return moment * (p.barWidth - 1) / max(1, total-1) }
	here, stops := cellOf(at), p.timeline.Stops()
	cells := slices.Concat(slices.Repeat([]string{"━"}, here), slices.Repeat([]string{"─"}, p.barWidth-here))
	for cell := range cells {
		if i := sort.Search(len(stops), func(i int) bool { return cellOf(stops[i]) >= cell }); i < len(stops) && cellOf(stops[i]) == cell {
			cells[cell] = "┃"
		}
	}
	return l.add(t.busy, strings.Join(cells[:here], "")).add(t.attention, "●").add(t.dim, strings.Join(cells[here+1:], "")).gap(1).add(plainText, place).String()
}

func (p *player) hints() []hint {
	pair := func(a, b keys.Action, text string) hint { return hint{p.keys.Key(a) + "/" + p.keys.Key(b), text} }
	play := p.hint(keys.Play)
	if p.playing {
		play.text = "pause"
	}
	return []hint{play, pair(keys.StepBack, keys.Step, "step"), pair(keys.LastStop, keys.NextStop, "stops"), pair(keys.Slower, keys.Faster, "speed")}
}
