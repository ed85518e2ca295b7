package logfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/internal/logformat/claudecode"
	"blaiseboard/internal/logformat/codex"
	"blaiseboard/internal/protocol/jsonsplit"
	"blaiseboard/internal/sys/textfile"
)

// subAgentBuffer is small, since a session may have many sub-agents at once.
const subAgentBuffer = 16 << 10

// subAgentFiles holds the files of one session's sub-agents, with the one whose next record is earliest first.
type subAgentFiles struct {
	reader  *Reader
	sources []*subAgentFile
}

// subAgentFile is open only from its first record's time until its last, as a session may have thousands.
type subAgentFile struct {
	recordSource
	number int
	file   *os.File
}

func (r *Reader) openSubAgents(parent *file, format *agentlog.Format, writer *agentlog.Writer) *subAgentFiles {
	var paths []string
	switch {
	case !parent.onDisk:
	case format == claudecode.Transcript:
		paths = transcriptsBelow(filepath.Join(filepath.Dir(parent.path), nameOf(parent.path), "subagents"))
	case format == codex.Rollout:
		r.rollouts.addDirectory(filepath.Dir(parent.path))
		paths = r.rollouts.descendants(parent.path)
	}
	files := &subAgentFiles{reader: r}
	for _, path := range paths {
		if r.done[path] {
			continue
		}
		r.done[path] = true
		source := recordSource{path: path, warn: r.Warn, writer: writer, at: firstRecord(path).Get("timestamp").Time()}
		files.insert(&subAgentFile{recordSource: source, number: len(files.sources) + 1})
	}
	return files
}

func (s *subAgentFiles) insert(source *subAgentFile) {
	at, _ := slices.BinarySearchFunc(s.sources, source.at, func(other *subAgentFile, t time.Time) int { return other.at.Compare(t) })
	s.sources = slices.Insert(s.sources, at, source)
}

// takeBefore translates the records that come before a time.
func (s *subAgentFiles) takeBefore(limit time.Time) {
	for len(s.sources) > 0 && s.sources[0].at.Before(limit) {
		source := s.sources[0]
		s.sources = slices.Delete(s.sources, 0, 1)
		if source.file == nil {
			s.open(source)
		} else {
			source.writer.Take(source.record, source.number)
		}
		if source.file != nil && source.next() {
			source.noteTime()
			s.insert(source)
			continue
		}
		source.file.Close()
		if source.err != nil {
			s.reader.Warn(fmt.Sprintf("%s: %v", source.path, source.err))
			source.writer.Unreadable("a sub-agent's file: " + source.err.Error())
		}
	}
}

func (s *subAgentFiles) open(source *subAgentFile) {
	source.file, source.err = os.Open(source.path)
	source.in = jsonsplit.NewReader(textfile.NewReader(s.reader.counted(source.file)), subAgentBuffer)
}

func (s *subAgentFiles) close() {
	for _, source := range s.sources {
		source.file.Close()
	}
}

// firstRecord returns the start of a file's first line, or nothing where that cannot be read.
func firstRecord(path string) gjson.Result {
	file, err := os.Open(path)
	if err != nil {
		return gjson.Result{}
	}
	defer file.Close()
	line, _ := jsonsplit.NewReader(io.LimitReader(textfile.NewReader(file), sampleBytes), subAgentBuffer).Line()
	return gjson.ParseBytes(line)
}

func isTranscriptOfSubAgent(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, "agent-") && strings.HasSuffix(name, ".jsonl")
}

// transcriptsBelow lists the sub-agents' files in a directory, which most sessions do not have.
func transcriptsBelow(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && isTranscriptOfSubAgent(path) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// rolloutIndex knows which of Codex's rollouts are sub-agents', which only their first lines say.
type rolloutIndex struct {
	directories map[string]bool
	idOf        map[string]string
	childrenOf  map[string][]string
	isChild     map[string]bool
}

func newRolloutIndex() rolloutIndex {
	return rolloutIndex{map[string]bool{}, map[string]string{}, map[string][]string{}, map[string]bool{}}
}

func (x rolloutIndex) add(path string) {
	name := filepath.Base(path)
	if _, known := x.idOf[path]; known || !strings.HasPrefix(name, "rollout-") || !strings.HasSuffix(name, ".jsonl") {
		return
	}
	// Looking into a pipe would use up its first line.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	id, parent := codex.Lineage(firstRecord(path))
	x.idOf[path] = strings.Clone(id)
	if parent != "" {
		parent = strings.Clone(parent)
		x.childrenOf[parent] = append(x.childrenOf[parent], path)
		x.isChild[path] = true
	}
}

func (x rolloutIndex) addDirectory(dir string) {
	if x.directories[dir] {
		return
	}
	x.directories[dir] = true
	entries, _ := os.ReadDir(dir) // The file itself may be readable where its directory is not.
	for _, entry := range entries {
		x.add(filepath.Join(dir, entry.Name()))
	}
}

// descendants lists the files of a rollout's sub-agents, and of theirs.
func (x rolloutIndex) descendants(path string) []string {
	family := []string{filepath.Clean(path)}
	for i := 0; i < len(family); i++ {
		for _, child := range x.childrenOf[x.idOf[family[i]]] {
			if !slices.Contains(family, child) {
				family = append(family, child)
			}
		}
	}
	return family[1:]
}
