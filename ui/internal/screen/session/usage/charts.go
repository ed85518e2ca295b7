package usage

import (
	"fmt"
	"math"
	"sort"
	"strings"
	"time"

	"blaiseboard/internal/history/digest"
	"blaiseboard/internal/operator/explain"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
	"blaiseboard/ui/internal/tab"
	"blaiseboard/ui/internal/text"
)

// scaleWidth is the room for the value at the top of a chart.
const scaleWidth = 8

// chart is a value over the session's time.
type chart struct {
	title, words string
	points       []digest.Point
	// limit is drawn as a line, unless it is 0.
	limit int64
	write func(int64) string
}

func (u *usage) costChart() chart {
	c := chart{title: "Cost", words: explain.Cost(&u.Row.Summary), points: u.Digest.Usage.Cost, limit: int64(u.Row.Cap.Cents)}
	c.write = func(cents int64) string { return model.Cents(cents).String() }
	if u.Thread != "" {
		c.words, c.limit = "see the Threads tab", 0
	}
	return c
}

func (u *usage) contextChart() chart {
	c := chart{title: "Context", words: "not in its log", points: u.Digest.Usage.Context, limit: u.Digest.Usage.ContextLimit, write: humanize.Short}
	if len(c.points) == 0 {
		return c
	}
	c.words = humanize.Short(c.points[len(c.points)-1].Value) + " tokens"
	if c.limit > 0 {
		c.words += " of " + humanize.Short(c.limit)
	}
	return c
}

// charts sets the two side by side. With no rows for them, it gives only their figures.
func (u *usage) charts(width, rows int) []*text.Line {
	cost, context := u.costChart(), u.contextChart()
	const besideFrom = 64
	if width < besideFrom {
		rows-- // The context takes a line below.
	}
	if rows < 2 || len(cost.points)+len(context.points) == 0 {
		return append(labelled(width, cost.title, cost.words), labelled(width, context.title, context.words)...)
	}
	if width < besideFrom {
		return append(u.draw(cost, width, rows), labelled(width, context.title, context.words)...)
	}
	left, right := u.draw(cost, width/2, rows), u.draw(context, width/2, rows)
	lines := make([]*text.Line, len(left))
	for i := range lines {
		line := text.NewLine(width).AddLine(left[i])
		lines[i] = line.Gap(line.Room() - width/2).AddLine(right[i])
	}
	return lines
}

// draw returns a title, the rows, and the axis.
func (u *usage) draw(c chart, width, rows int) []*text.Line {
	lines := labelled(width, c.title, c.words)[:1]
	if len(c.points) == 0 {
		return text.Fill(lines, rows+2)
	}
	values, top := u.sample(c.points, width-scaleWidth-2), max(c.limit, 1)
	for _, value := range values {
		top = max(top, value)
	}
	limitRow := -1
	if c.limit > 0 {
		limitRow = int(math.Ceil(float64(c.limit)/float64(top)*float64(rows))) - 1
	}
	for row := rows - 1; row >= 0; row-- {
		scale := ""
		switch row {
		case limitRow:
			scale = c.write(c.limit)
		case rows - 1:
			scale = c.write(top)
		}
		line := text.NewLine(width).ColumnRight(text.Dim, scale, scaleWidth)
		lines = append(lines, drawRow(line, values, top, row, rows, row == limitRow))
	}
	axis := tab.Axis(u.Digest.Usage.First, u.Digest.Usage.Last, len(values))
	return append(lines, text.NewLine(width).Gap(scaleWidth+1).Add(text.Dim, axis))
}

// sample gives the value at the end of each column.
func (u *usage) sample(points []digest.Point, columns int) []int64 {
	from, to := u.Digest.Axis()
	values := make([]int64, max(columns, 0))
	for i := range values {
		end := to - int64(float64(to-from)*float64(columns-1-i)/float64(columns))
		if after := sort.Search(len(points), func(n int) bool { return points[n].At > end }); after > 0 {
			values[i] = points[after-1].Value
		}
	}
	return values
}

var eighths = []string{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}

func drawRow(line *text.Line, values []int64, top int64, row, rows int, atLimit bool) *text.Line {
	var run strings.Builder
	style := text.Busy
	for _, value := range values {
		height := int(math.Ceil(float64(value) / float64(top) * float64(8*rows)))
		cell := text.Busy.Span(eighths[max(0, min(height-8*row, 8))])
		if atLimit && cell.Text == " " {
			cell = text.Warning.Span("╌")
		}
		if cell.Style != style {
			line.Draw(style, run.String())
			run.Reset()
			style = cell.Style
		}
		run.WriteString(cell.Text)
	}
	return line.Draw(style, run.String())
}

func timeBar(width int, shares []share, spent []time.Duration, total time.Duration) *text.Line {
	line := text.NewLine(width).Gap(1).Add(text.Bold, fmt.Sprintf("%-*s", labelWidth, "Time"))
	sum := " " + humanize.Duration(total) + " in turns"
	room, drawn := max(0, line.Room()-len(sum)-1), 0
	var sofar time.Duration
	for _, part := range shares {
		sofar += spent[part.activity]
		end := int(math.Round(float64(room) * float64(sofar) / float64(total)))
		line.Draw(part.mark.Style, strings.Repeat(part.mark.Text, max(0, end-drawn)))
		drawn = end
	}
	return line.Add(text.Plain, sum)
}
