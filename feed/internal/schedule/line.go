package schedule

// Ticket is one request's place in a [Queue]. Its owner keeps it, and may move it
// to another class or take it back while it waits. The zero value is in no queue.
type Ticket[Work any] struct {
	// Work is whatever the owner needs in order to make the request.
	Work  Work
	class Class
	rank  int64
	place int
}

// line holds the tickets of one class as a heap, the lowest rank on top.
type line[Work any] []*Ticket[Work]

func (l line[Work]) Len() int           { return len(l) }
func (l line[Work]) Less(i, j int) bool { return l[i].rank < l[j].rank }

func (l line[Work]) Swap(i, j int) {
	l[i], l[j] = l[j], l[i]
	l[i].place, l[j].place = i, j
}

func (l *line[Work]) Push(item any) {
	ticket, _ := item.(*Ticket[Work])
	ticket.place = len(*l)
	*l = append(*l, ticket)
}

func (l *line[Work]) Pop() any {
	last := len(*l) - 1
	ticket := (*l)[last]
	(*l)[last] = nil
	*l = (*l)[:last]
	return ticket
}
