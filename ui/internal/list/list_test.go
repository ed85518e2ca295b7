package list_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/testkit"
	"blaiseboard/ui/internal/list"
	"blaiseboard/ui/internal/text"
)

// itemsOf has an item for each height. One of 0 is hidden. A line says "item.line".
func itemsOf(heights *[]int) list.Items {
	return list.Items{
		Len: func() int { return len(*heights) },
		Lines: func(item, width int) (lines []*text.Line) {
			for i := range (*heights)[item] {
				lines = append(lines, text.NewLine(width).Add(text.Plain, fmt.Sprint(item, ".", i)))
			}
			return lines
		},
		Shown: func(item, direction int) int {
			for item >= 0 && item < len(*heights) && (*heights)[item] == 0 {
				item += direction
			}
			return item
		},
	}
}

func view(l *list.List, height int) string {
	var words []string
	for i, line := range l.View(20, height) {
		words = append(words, line.String())
		if i == l.CursorLine() {
			words[i] = ">" + words[i]
		}
	}
	return strings.Join(words, " ")
}

func TestTheCursorStopsOnItemsOrOnLines(t *testing.T) {
	for _, tt := range []struct {
		byLine, tail bool
		moves        []keys.Action
		want         string
	}{
		{want: ">0.0 0.1 2.0 3.0"},
		{moves: []keys.Action{keys.Down}, want: "0.0 0.1 >2.0 3.0"},
		{moves: []keys.Action{keys.Down, keys.Down}, want: "2.0 >3.0 3.1 3.2"},
		{moves: []keys.Action{keys.PageDown}, want: ">3.0 3.1 3.2 4.0"},
		{moves: []keys.Action{keys.Bottom, keys.Top}, want: ">0.0 0.1 2.0 3.0"},
		{tail: true, want: "3.0 3.1 3.2 >4.0"},
		{byLine: true, moves: []keys.Action{keys.Down}, want: "0.0 >0.1 2.0 3.0"},
		{byLine: true, moves: []keys.Action{keys.PageDown}, want: ">3.0 3.1 3.2 4.0"},
		{byLine: true, tail: true, moves: []keys.Action{keys.Up}, want: "3.0 3.1 >3.2 4.0"},
	} {
		items := itemsOf(&[]int{2, 0, 1, 3, 1})
		items.ByLine, items.Tail = tt.byLine, tt.tail
		l := list.New(items)
		for _, move := range tt.moves {
			view(l, 4)
			l.Move(move)
		}
		testkit.Equal(t, view(l, 4), tt.want)
	}
}

func TestATailIsFollowedUntilTheCursorLeavesIt(t *testing.T) {
	heights := []int{1, 1}
	items := itemsOf(&heights)
	items.Tail = true
	l := list.New(items)
	l.Move(keys.Up)
	heights = append(heights, 1)
	testkit.Equal(t, view(l, 2), ">0.0 1.0")
	for range 3 {
		l.Move(keys.Down)
	}
	heights = append(heights, 1)
	testkit.Equal(t, view(l, 2), "2.0 >3.0")
}

func TestWhateverHappensTheCursorIsOnShowAndOnlyTheViewIsLaidOut(t *testing.T) {
	moves := []keys.Action{keys.Up, keys.Down, keys.Down, keys.PageUp, keys.PageDown, keys.Top, keys.Bottom}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		heights, laidOut := make([]int, 500), 0
		for i := range heights {
			heights[i] = random.IntN(6)
		}
		items := itemsOf(&heights)
		lines := items.Lines
		items.ByLine, items.Tail = seed%2 == 0, seed%4 < 2
		items.Lines = func(item, width int) []*text.Line {
			laidOut++
			return lines(item, width)
		}
		l := list.New(items)
		for range 50 {
			switch random.IntN(6) {
			case 0:
				heights = heights[:random.IntN(cap(heights))]
			case 1:
				l.Jump(random.IntN(cap(heights)))
			case 2:
				l.Click(random.IntN(10))
			default:
				l.Move(moves[random.IntN(len(moves))])
			}
			height := 1 + random.IntN(10)
			laidOut = 0
			got := view(l, height)
			onShow := l.Selected() < 0 || strings.Contains(got, fmt.Sprint(">", l.Selected(), "."))
			if !onShow || len(strings.Fields(got)) > height || laidOut > 3*height+4 {
				t.Fatalf("seed %d: with item %d selected, %d items were laid out for %d lines: %s", seed, l.Selected(), laidOut, height, got)
			}
		}
	}
}
