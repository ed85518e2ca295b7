package desk

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/operator/notices"
)

const (
	// standbyWait lets the desk that acts go first. After it, any desk tells on a channel that nobody has.
	standbyWait = 2 * time.Second
	// ruleWait is how long a desk that stands by gives another's rule to answer a call.
	ruleWait = 3 * claimGrace
	// catchUpWait is how long a row may be catching up before its items are announced all the same.
	catchUpWait = 30 * time.Second
	// oldFailure is how long before a channel's first start a failure must lie to be left unannounced.
	// It is far more than two clocks disagree by.
	oldFailure = 24 * time.Hour
)

// announcer decides which items are news, and offers them to a courier for each channel. Only Run uses it.
type announcer struct {
	marks    *Marks
	duties   *Duties
	problems *Problems
	couriers []*notices.Courier
	// terminal and command are the couriers of those channels, or nil.
	terminal, command *notices.Courier
	tellTurns         bool
	// firstSeen holds when this process first saw each item that is still there.
	firstSeen map[string]time.Time
}

func newAnnouncer(options Options, marks *Marks, duties *Duties, problems *Problems) *announcer {
	dir := ""
	if options.MarksPath != "" {
		dir = filepath.Join(filepath.Dir(options.MarksPath), "announced")
	}
	a := &announcer{marks: marks, duties: duties, problems: problems, tellTurns: options.TellTurns}
	add := func(channel notices.Channel) {
		a.couriers = append(a.couriers, notices.NewCourier(channel, dir, problems.Complain))
	}
	if options.Alert != nil {
		add(notices.Terminal(options.Masking, options.Alert))
		a.terminal = a.couriers[0]
	}
	if options.OnNotice != nil {
		add(notices.Journal(options.Masking, options.OnNotice))
	}
	if options.Command != "" {
		add(notices.Command(options.Masking, options.Command))
		a.command = a.couriers[len(a.couriers)-1]
	}
	return a
}

// announce takes every item that is left for a person. ruled holds the ids of the calls that a rule is expected to answer.
func (a *announcer) announce(items []inbox.Item, ruled map[string]bool, now time.Time) {
	firstSeen := make(map[string]time.Time, len(items))
	var news []notices.Notice
	for _, item := range items {
		seen, known := a.firstSeen[item.ID]
		if !known {
			seen = now
			a.adoptOldMark(item)
		}
		firstSeen[item.ID] = seen
		if now.Sub(seen) >= a.waitFor(item, ruled[item.ID]) && !a.marks.Dismissed(item.ID) {
			news = append(news, a.notice(item))
		}
	}
	a.firstSeen = firstSeen
	for _, courier := range a.couriers {
		offered := a.withoutOldFailures(news, courier.Name)
		courier.Offer(slices.DeleteFunc(offered, func(n notices.Notice) bool { return a.keepsFrom(courier, n) }))
	}
}

// keepsFrom spares a script the notices that it has not asked for.
func (a *announcer) keepsFrom(courier *notices.Courier, n notices.Notice) bool {
	if courier == a.command && a.marks.sources.named(n.Row.Source).Unlisted {
		return true
	}
	return courier != a.terminal && n.Kind == inbox.Turn && !a.tellTurns
}

func (a *announcer) waitFor(item inbox.Item, ruled bool) time.Duration {
	switch {
	case !item.Row.Link.Current():
		return catchUpWait
	case a.duties.Acts(item.Row.Source):
		return 0
	case ruled:
		return ruleWait
	}
	return standbyWait
}

func (a *announcer) notice(item inbox.Item) notices.Notice {
	if source := a.marks.sources.named(item.Row.Source).ID; source != "" && item.Kind == inbox.Blind {
		// Each process has its own time for the start of an outage, and so its own id.
		return notices.Notice{Item: item, Key: string(source) + "/" + string(inbox.Blind), After: item.Since}
	}
	return notices.Notice{Item: item, Key: a.marks.sources.stored(item.ID)}
}

// withoutOldFailures spares a first start the failures of a workspace's whole past. Nothing waits on those.
func (a *announcer) withoutOldFailures(all []notices.Notice, channel string) []notices.Notice {
	kept := make([]notices.Notice, 0, len(all))
	for _, n := range all {
		if n.IsOver() && !n.Since.IsZero() {
			key := watchKey(string(a.marks.sources.named(n.Row.Source).ID), channel)
			first := read(a.marks.shared, func(m *marks) time.Time { return m.Watched[key] })
			if n.Since.Add(oldFailure).Before(first) {
				continue
			}
		}
		kept = append(kept, n)
	}
	return kept
}

// adoptOldMark gives a receipt to an item that an earlier release announced, and kept a mark or a receipt of its own for.
func (a *announcer) adoptOldMark(item inbox.Item) {
	notice := a.notice(item)
	marked := read(a.marks.shared, func(m *marks) bool { return !m.Announced[notice.Key].IsZero() })
	former := notice
	former.Key = a.marks.sources.named(item.Row.Source).formerAddress() + strings.TrimPrefix(item.ID, item.Row.Source)
	for _, courier := range a.couriers {
		if marked || courier.HasTold(former) {
			a.problems.complainOnce("what was announced cannot be saved", courier.Adopt(notice))
		}
	}
}
