package claudecode

import (
	"maps"
	"slices"
	"time"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

// copies tells the history that a fork, a resume or a side question copied from the work that it did itself.
type copies struct {
	// openings holds the start of each file. Only a reply shows whether the request before it was copied.
	openings map[string]*opening
	// fileOfReply holds the first file that had each reply, and calls the calls that were copied.
	fileOfReply map[uint64]string
	calls       map[string]bool
	// began is the first time in the session's own file. A fork writes a line of its own above the older ones that it copies.
	began time.Time
}

type opening struct {
	held []agentlog.Held
	// over is set once a reply of the file's own has come, and copied once one that is not.
	over, copied bool
}

func newCopies() copies {
	return copies{openings: map[string]*opening{}, fileOfReply: map[uint64]string{}, calls: map[string]bool{}}
}

// sortOut reads a record as the session's own or as a copy, or holds it until that is known.
func (r *reader) sortOut(record agentlog.Value, file string) {
	start := r.copies.openings[file]
	if start == nil {
		// Of the sub-agents, only a side question starts with a copy.
		start = &opening{over: file != "" && !record.Get("agentId").HasPrefix(sideQuestion)}
		r.copies.openings[file] = start
	}
	if r.copies.began.IsZero() && file == "" {
		r.copies.began = record.Get("timestamp").Time()
	}
	kind := record.Get("type")
	switch from, isCopy := r.sourceOf(record, file, start); {
	case isCopy:
		start.copied = true
		r.release(start, func(held agentlog.Value) { r.readCopy(held, file, from) })
		r.readCopy(record, file, from)
	case start.over || len(start.held) == 0 && !kind.Is("user") && !kind.Is("assistant"):
		r.readOwn(record, file)
	case kind.Is("assistant") || len(start.held) == agentlog.MaxHeld:
		start.over = true
		r.releaseAsOwn(start, file)
		r.readOwn(record, file)
	default:
		start.held = append(start.held, r.writer.Hold())
	}
}

// sourceOf reports whether a record shows that it was copied, and names the session that made it if that is another.
func (r *reader) sourceOf(record agentlog.Value, file string, start *opening) (from string, isCopy bool) {
	session, message := record.Get("sessionId"), record.Get("message")
	if fork := record.Get("forkedFrom"); fork.Exists() {
		return fork.Get("sessionId").Str(), true
	}
	if !start.over && file == "" && record.Get("type").Is("assistant") {
		if r.writer.Neighbours.HasOwnFile(session.Str()) {
			return session.Str(), true
		}
		if maker := record.Get("requestSessionId"); maker.IsString() && !maker.Is(session.Str()) {
			return maker.Str(), true
		}
	}
	if !message.Exists() {
		return "", false
	}
	if len(r.copies.calls) > 0 {
		for block := range message.Get("content").All() {
			if r.copies.calls[block.Get("tool_use_id").Str()] {
				return "", !r.writer.HasCall(block.Get("tool_use_id").Str())
			}
		}
	}
	reply := message.Get("id").Str()
	if reply == "" {
		return "", false
	}
	key := model.KeyOf(reply)
	if first, known := r.copies.fileOfReply[key]; known {
		return "", first != file
	}
	// Older versions mark nothing, so the first file that has a reply keeps it.
	if at := record.Get("timestamp"); file == "" && at.Exists() {
		if owner := r.writer.Neighbours.Claim(model.KeyOf(reply+at.Str()), session.Str()); !session.Is(owner) && session.Exists() {
			return owner, true
		}
	}
	r.copies.fileOfReply[key] = file
	return "", false
}

func (r *reader) readCopy(record agentlog.Value, file, from string) {
	r.writer.Copied()
	for block := range record.Get("message").Get("content").All() {
		if block.Get("type").Is("tool_use") {
			r.copies.calls[block.Get("id").Str()] = true
		}
	}
	// The lines that a resume copied still name the session before, and wait for the file's own.
	if session := record.Get("sessionId"); file == "" && (session.Is(from) || session.Is(r.resumed)) {
		r.resumed = session.Str()
		return
	}
	if thread := r.threadOf(record, file); thread != nil && file == "" {
		thread.Describe(model.Origin{ForkedFrom: from})
	}
}

func (r *reader) release(start *opening, read func(agentlog.Value)) {
	held := start.held
	start.held = nil
	for _, record := range held {
		r.writer.Resume(record, read)
	}
}

func (r *reader) releaseAsOwn(start *opening, file string) {
	r.release(start, func(record agentlog.Value) {
		if r.resumed != "" && record.Get("sessionId").Is(r.resumed) {
			r.readCopy(record, file, r.resumed)
			return
		}
		// The copy may end in a request that got no reply.
		if at := record.Get("timestamp").Time(); start.copied && file == "" && !at.IsZero() && at.Before(r.copies.began) {
			r.readCopy(record, file, "")
			return
		}
		r.readOwn(record, file)
	})
}

func (r *reader) flushOpenings() {
	for _, file := range slices.Sorted(maps.Keys(r.copies.openings)) {
		r.releaseAsOwn(r.copies.openings[file], file)
	}
	if r.resumed != "" && r.writer.Session("") == nil {
		r.writer.Session(agentlog.Unnamed).Describe(model.Origin{ForkedFrom: r.resumed}) // It holds nothing but the copy.
	}
}
