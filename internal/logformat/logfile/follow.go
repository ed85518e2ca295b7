package logfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/internal/logformat/claudecode"
	"blaiseboard/internal/logformat/codex"
	"blaiseboard/internal/protocol/jsonsplit"
	"blaiseboard/model"
)

// Follower reads another agent's log as it grows, with the files of its sub-agents. It reads
// each byte once, and leaves a line alone until its end is there. It is not safe for concurrent use.
type Follower struct {
	writer *agentlog.Writer
	reader Reader
	// files has the session's own first.
	files []*growingFile
	// joined collects the teammates' files that the records name.
	joined relatives
}

// growingFile is how far one file has been read.
type growingFile struct {
	path  string
	place agentlog.Place
	// offset is just past a line's end. size is what the file had then, which may include a part of the next line.
	offset, size int64
}

// Follow starts on the log of one session, and reads nothing yet.
func Follow(path string, format *agentlog.Format) *Follower {
	path = filepath.Clean(path)
	f := &Follower{files: []*growingFile{{path: path}}}
	f.reader.Warn = func(string) {} // The session itself says what could not be read.
	f.reader.names, f.reader.family, f.reader.done = map[string]string{}, newFamilyIndex(), map[string]bool{path: true}
	f.writer = &agentlog.Writer{Format: format}
	f.joined = relatives{reader: &f.reader, writer: f.writer}
	f.writer.Neighbours = neighbours{&file{reader: &f.reader, path: path, onDisk: true}, nameOf(path), &f.joined}
	return f
}

// FindRelatives looks for the session's other files. It costs more than a read that finds nothing new.
func (f *Follower) FindRelatives(now time.Time) {
	own := f.files[0].path
	var paths []string
	switch f.writer.Format {
	case claudecode.Transcript:
		paths = transcriptsBelow(filepath.Join(filepath.Dir(own), nameOf(own)))
	case codex.Rollout:
		// A sub-agent's rollout lies in the folder of the day on which it began.
		folder := filepath.Dir(own)
		f.reader.family.rescan(folder)
		for _, day := range []time.Time{now.AddDate(0, 0, -1), now} {
			if other := filepath.Join(folder, "../../..", day.Format("2006/01/02")); other != folder {
				f.reader.family.rescan(other)
			}
		}
		paths = f.reader.family.descendants(own)
	}
	for _, path := range paths {
		if !f.reader.done[path] {
			f.reader.done[path] = true
			f.addFile(path)
		}
	}
}

func (f *Follower) addFile(path string) {
	f.files = append(f.files, &growingFile{path: path, place: agentlog.Place{File: filepath.ToSlash(path)}})
}

// rescan takes in the rollouts that are new in a directory, and those whose first line was not whole before.
func (x familyIndex) rescan(dir string) {
	entries, _ := os.ReadDir(dir) // A day with no session has no folder.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		x.add(path)
		x.indexed[path] = x.lineage[path].ID != ""
	}
}

// ErrRewritten is for a log that has lost some of what was read.
var ErrRewritten = errors.New("it has become shorter, so it is no longer the log that was read")

// Read translates what was appended since the last call, in the order of its times. A file that is not there has nothing.
// An event's bytes are good only until the next.
func (f *Follower) Read(emit func(model.Event)) error {
	f.writer.Emit = func(_ string, e model.Event) { emit(e) }
	var queue []*appended
	for i, file := range f.files {
		part, err := file.appended(f.writer)
		switch {
		case err != nil && i == 0:
			return fmt.Errorf("%s: %w", file.path, err)
		case part != nil:
			queue = append(queue, part)
		}
	}
	if len(queue) == 0 {
		return nil
	}
	// Each is open only from its first record's time to its last, as a session may have thousands.
	for len(queue) > 0 {
		first := slices.MinFunc(queue, func(a, b *appended) int { return a.at.Compare(b.at) })
		if !first.step() {
			first.close()
			queue = slices.DeleteFunc(queue, func(part *appended) bool { return part == first })
		}
	}
	f.writer.Flush()
	for _, teammate := range f.joined.queue {
		f.addFile(teammate.path)
	}
	f.joined.queue = nil
	return nil
}

// appended is the whole lines that a file has gained.
type appended struct {
	recordSource
	of   *growingFile
	end  int64
	file *os.File
}

// appended returns nil where there is no new line.
func (g *growingFile) appended(writer *agentlog.Writer) (*appended, error) {
	info, err := os.Stat(g.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not an ordinary file")
	case info.Size() < g.offset:
		return nil, ErrRewritten
	case info.Size() == g.size:
		return nil, nil
	}
	end, err := lastLineEnd(g.path, max(g.offset, min(g.size, info.Size())), info.Size())
	if err != nil {
		return nil, err
	}
	g.size = info.Size()
	if end == 0 {
		return nil, nil
	}
	part := &appended{of: g, end: end, recordSource: recordSource{path: g.path, warn: func(string) {}, writer: writer, place: g.place, linesAreWhole: true}}
	if g.offset == 0 && g.place.File != "" {
		part.at = firstTime(g.path)
	}
	return part, nil
}

// lastLineEnd returns the offset just past the last line end in a part of a file, or 0 where it has none.
func lastLineEnd(path string, from, to int64) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, errors.Unwrap(err)
	}
	defer file.Close()
	buffer := make([]byte, relativeBuffer)
	for to > from {
		start := max(from, to-relativeBuffer)
		block := buffer[:to-start]
		if _, err := file.ReadAt(block, start); err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(block, '\n'); i >= 0 {
			return start + int64(i) + 1, nil
		}
		to = start
	}
	return 0, nil
}

// step opens the file or translates its record, and reports whether there is another.
func (a *appended) step() bool {
	if a.file != nil {
		a.writer.Take(a.record, a.place)
	} else if a.file, a.err = os.Open(a.path); a.err == nil {
		a.in = jsonsplit.NewReader(io.NewSectionReader(a.file, a.of.offset, a.end-a.of.offset), relativeBuffer)
	}
	if a.in == nil || !a.next() {
		return false
	}
	a.noteTime()
	return true
}

func (a *appended) close() {
	a.file.Close()
	if a.err != nil {
		a.giveUp()
	}
	a.of.offset, a.of.place = a.end, a.place
}
