package logfile

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/internal/logformat/claudecode"
	"blaiseboard/internal/logformat/codex"
	"blaiseboard/model"
)

var agentFormats = []*agentlog.Format{claudecode.Transcript, claudecode.Stream, codex.Rollout, codex.Exec}

// ourType finds the types that the protocol and our own formats use.
var ourType = regexp.MustCompile(`^((user|agent|session|span|system|workflow_run|blaise|blaiseboard)\.\w|(session|error|ping|event_start|event_delta)$)`)

// recognise looks at the first records of some JSON. It returns the agent's format that they are in,
// nil for one of the protocol's, or an error where they are plainly neither.
func recognise(sample []byte) (*agentlog.Format, error) {
	const mostRecords = 50
	var first gjson.Result
	count := 0
	for record := range sampleRecords(sample) {
		for _, format := range agentFormats {
			if format.Recognises(record) {
				return format, nil
			}
		}
		// Nearly every format has a type named error.
		if mayBeOurs(record) && (count == 0 || record.Get("type").Str != "error") {
			return nil, nil
		}
		if count == 0 {
			first = record
		}
		count++
		if count == mostRecords {
			break
		}
	}
	if count == 0 {
		return nil, nil
	}
	return nil, fmt.Errorf("%w: this is not a format that blaiseboard reads (its first record has the type %.40q)", ErrNoEvents, first.Get("type").Str)
}

// sampleRecords yields the values that follow one another, or those of an array. The last may be cut short.
func sampleRecords(sample []byte) func(func(gjson.Result) bool) {
	return func(yield func(gjson.Result) bool) {
		text := strings.TrimSpace(string(sample))
		if strings.HasPrefix(text, "[") {
			gjson.Parse(text).ForEach(func(_, record gjson.Result) bool { return yield(record) })
			return
		}
		gjson.ForEachLine(text, yield)
	}
}

// mayBeOurs is true too for what is broken, so that the reader of events gives the line and the cause.
func mayBeOurs(record gjson.Result) bool {
	kind := record.Get("type").Str
	if kind == "" || record.Get("processed_at").Exists() || record.Get("data").IsArray() {
		return true
	}
	// Other agents have types such as user.message and session too, with a timestamp and other fields than ours.
	lookalike := record.Get("timestamp").Exists() && (kind == "session" || record.Get("data").IsObject())
	return ourType.MatchString(kind) && !lookalike
}

// readAgentLog reads another agent's log, with its sub-agents' records among its own in order of time.
func (f *file) readAgentLog(format *agentlog.Format) error {
	keys := map[string]model.SessionKey{}
	environment := model.Environment{Directory: directoryIn(f.in.Ahead(sampleBytes))}
	writer := &agentlog.Writer{Format: format, DropRecords: f.reader.DropRecords}
	writer.Emit = func(session string, e model.Event) {
		key, known := keys[session]
		if !known {
			key = model.SessionKey{ID: f.reader.agentSessionID(session, f.path)}
			keys[session] = key
			f.item.Key, f.object = key, &model.Object{AgentName: format.Agent, Created: e.At, Environment: environment}
		}
		f.item.Key = key
		f.emitEvent(e)
	}
	defer writer.Close()

	own := &recordSource{path: f.path, in: f.in, warn: f.reader.Warn, writer: writer}
	children := f.reader.openSubAgents(f, format, writer)
	defer children.close()
	for own.next() {
		if f.events > 0 && len(children.sources) > 0 {
			own.noteTime()
			children.takeBefore(own.at)
		}
		writer.Take(own.record, 0)
	}
	children.takeBefore(endOfTime)
	return own.err
}

// directoryIn returns the directory that a log's first records say that the agent started in, or "".
func directoryIn(sample []byte) string {
	for line := range bytes.Lines(sample[:min(len(sample), sampleBytes)]) {
		if !bytes.Contains(line, []byte(`"cwd"`)) {
			continue
		}
		if directory := cmp.Or(gjson.GetBytes(line, "cwd").Str, gjson.GetBytes(line, "payload.cwd").Str); directory != "" {
			return directory
		}
	}
	return ""
}

var endOfTime = time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)

// agentSessionID keeps the log's own id. Two files never share a session, since nothing
// says how their events would go together: the second gets a suffix.
func (r *Reader) agentSessionID(id, path string) string {
	if id == agentlog.Unnamed {
		return r.sessionID(path, false)
	}
	// A resumed transcript starts with lines of the session before, whose own file should get the id.
	ownFileComes := r.listedNames[id] && nameOf(path) != id
	unique := id
	for n := 2; r.taken(unique) || unique == id && ownFileComes; n++ {
		unique = fmt.Sprintf("%s#%d", id, n)
	}
	r.names[unique] = path
	return unique
}

func (r *Reader) taken(id string) bool {
	_, taken := r.names[id]
	return taken
}

// nameOf returns a file's name without its endings.
func nameOf(path string) string { return endings.ReplaceAllString(filepath.Base(path), "") }
