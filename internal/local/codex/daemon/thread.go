package daemon

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// Activity is what a thread is doing.
type Activity int

// The activities. A thread whose turn failed is idle.
const (
	NotUnderstood Activity = iota
	Idle
	Working
	Waiting
	closed
)

// Thread is a session or a sub-agent that the daemon has loaded.
type Thread struct {
	ID string
	Facts
	Activity Activity
	// Since is when the activity began, or zero if that was before we connected.
	Since time.Time
	// Requests are open, oldest first. Pending is set while those of a wait that just began are on their way.
	Requests []Request
	Pending  bool
}

// Facts is what the daemon says of a thread, apart from its activity.
type Facts struct {
	// Session is the id of the main thread, at any depth below it.
	Session    string `json:"sessionId"`
	Parent     string `json:"parentThreadId"`
	ForkedFrom string `json:"forkedFromId"`
	// Ephemeral is set for one with no log: a side conversation, or one that only makes a title.
	Ephemeral bool   `json:"ephemeral"`
	Directory string `json:"cwd"`
	Version   string `json:"cliVersion"`
	Nickname  string `json:"agentNickname"`
	// Source is a word, or an object that describes a sub-agent.
	Source json.RawMessage `json:"source"`
}

// Request is one that the daemon has put to all of its clients.
type Request struct {
	id     json.RawMessage
	Method string
	Params json.RawMessage
	// Changes belongs to a patch, whose request does not say what it changes.
	Changes json.RawMessage
	// Seen is when we first got it.
	Seen time.Time
}

type status struct {
	Type  string   `json:"type"`
	Flags []string `json:"activeFlags"`
}

func activityOf(text json.RawMessage) Activity {
	var s status
	if json.Unmarshal(text, &s) != nil {
		return NotUnderstood
	}
	switch {
	case s.Type == "notLoaded":
		return closed
	case s.Type == "idle", s.Type == "systemError":
		return Idle
	case s.Type != "active":
		return NotUnderstood
	case slices.Contains(s.Flags, "waitingOnApproval"), slices.Contains(s.Flags, "waitingOnUserInput"):
		return Waiting
	case len(s.Flags) == 0:
		return Working
	}
	return NotUnderstood
}

// replayTime is how long a request may take to follow its flag. A wait with none by then is one that we are not sent.
const replayTime = 2 * time.Second

// tracked is all that is known of a thread.
type tracked struct {
	facts    *Facts
	activity Activity
	// since is zero until a notification gives the activity. From then on a reply may be older, and is not believed.
	since time.Time
	// subscribed is when we asked for its requests, or zero. mayBeSubscribed also covers what the daemon does unasked.
	subscribed      time.Time
	mayBeSubscribed bool
	requests        []Request
	// replied holds the requests that we have answered, and changes the open patches by their item's id.
	replied map[string]bool
	changes map[string]json.RawMessage
	// settled is when a request last closed. Its flag falls a moment later.
	settled time.Time
}

func newTracked() *tracked {
	return &tracked{replied: map[string]bool{}, changes: map[string]json.RawMessage{}}
}

func (t *tracked) indexOf(request json.RawMessage) int {
	return slices.IndexFunc(t.requests, func(r Request) bool { return string(r.id) == string(request) })
}

func (t *tracked) open(request Request) {
	if t.indexOf(request.id) < 0 {
		t.requests = append(t.requests, request)
	}
}

func (t *tracked) resolve(request json.RawMessage) {
	if i := t.indexOf(request); i >= 0 {
		t.requests = slices.Delete(t.requests, i, i+1)
	}
	delete(t.replied, string(request))
	t.settled = time.Now()
}

func (t *tracked) view(id string) Thread {
	thread := Thread{ID: id, Facts: *cmp.Or(t.facts, &Facts{}), Activity: t.activity, Since: t.since}
	if t.activity != Waiting {
		return thread
	}
	if t.subscribed.IsZero() {
		thread.Pending = true
		return thread
	}
	for _, request := range t.requests {
		var about subject
		_ = json.Unmarshal(request.Params, &about) // It was read before.
		request.Changes = t.changes[about.ItemID]
		thread.Requests = append(thread.Requests, request)
	}
	latest := slices.MaxFunc([]time.Time{t.since, t.subscribed, t.settled}, time.Time.Compare)
	thread.Pending = len(t.requests) == 0 && time.Since(latest) < replayTime
	return thread
}
