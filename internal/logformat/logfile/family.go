package logfile

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/codex"
	"blaiseboard/internal/protocol/jsonsplit"
	"blaiseboard/internal/sys/textfile"
)

// familyIndex knows which files belong to another's session, which only their first lines say.
type familyIndex struct {
	directories, indexed map[string]bool
	// lineage describes each of Codex's rollouts. filesOf and childrenOf list them by a session's id.
	lineage             map[string]codex.Lineage
	filesOf, childrenOf map[string][]string
	// teammates lists the transcripts that Claude Code's teammates keep beside their lead's.
	teammates  map[teammate][]string
	isTeammate map[string]bool
	// owners holds the first session that had each reply, and titles each of Codex's lists of names.
	owners map[uint64]string
	titles map[string]map[string]string
}

type teammate struct{ team, name string }

func newFamilyIndex() familyIndex {
	return familyIndex{
		directories: map[string]bool{}, indexed: map[string]bool{}, lineage: map[string]codex.Lineage{},
		filesOf: map[string][]string{}, childrenOf: map[string][]string{}, teammates: map[teammate][]string{},
		isTeammate: map[string]bool{}, owners: map[uint64]string{}, titles: map[string]map[string]string{},
	}
}

func (x familyIndex) add(path string) {
	name := filepath.Base(path)
	if x.indexed[path] || !strings.Contains(name, ".jsonl") || isTranscriptOfSubAgent(path) {
		return
	}
	x.indexed[path] = true
	if !strings.HasPrefix(name, "rollout-") {
		x.addTranscript(path)
		return
	}
	lineage := codex.LineageOf(firstRecord(path))
	if lineage.ID == "" {
		return
	}
	x.lineage[path] = lineage
	x.filesOf[lineage.ID] = append(x.filesOf[lineage.ID], path)
	if lineage.Parent != "" {
		x.childrenOf[lineage.Parent] = append(x.childrenOf[lineage.Parent], path)
	}
}

func (x familyIndex) addTranscript(path string) {
	start := startOf(path, relativeBuffer/2)
	if !bytes.Contains(start, []byte(`"agentName"`)) {
		return
	}
	for line := range bytes.Lines(start) {
		if mate := (teammate{gjson.GetBytes(line, "teamName").Str, gjson.GetBytes(line, "agentName").Str}); mate.team != "" && mate.name != "" {
			x.teammates[mate], x.isTeammate[path] = append(x.teammates[mate], path), true
			return
		}
	}
}

func (x familyIndex) addDirectory(dir string) {
	if x.directories[dir] {
		return
	}
	x.directories[dir] = true
	entries, _ := os.ReadDir(dir) // The file itself may be readable where its directory is not.
	for _, entry := range entries {
		x.add(filepath.Join(dir, entry.Name()))
	}
}

// isDependent reports whether another file's session may take this one.
func (x familyIndex) isDependent(path string) bool {
	lineage := x.lineage[path]
	return isTranscriptOfSubAgent(path) || x.isTeammate[path] || lineage.Parent != "" || lineage.HasBase
}

// earlierPart names the first file of a session that a rollout goes on from, or returns "".
func (x familyIndex) earlierPart(path string) string {
	if own := x.lineage[path]; own.HasBase {
		for _, other := range x.filesOf[own.ID] {
			if !x.lineage[other].HasBase {
				return other
			}
		}
	}
	return ""
}

// descendants lists the files that a rollout went on in, and those of its sub-agents, and of theirs.
func (x familyIndex) descendants(path string) []string {
	id := x.lineage[path].ID
	family, known := []string{path}, map[string]bool{path: true}
	for _, later := range x.filesOf[id] {
		// A file's name starts with its time.
		if x.lineage[later].HasBase && filepath.Base(later) > filepath.Base(path) {
			family, known[later] = append(family, later), true
		}
	}
	for i := 0; i < len(family); i++ {
		for _, child := range x.childrenOf[x.lineage[family[i]].ID] {
			if !known[child] {
				family, known[child] = append(family, child), true
			}
		}
	}
	return family[1:]
}

// withText hands over the text of an ordinary file. Looking into a pipe would use up its first lines.
func withText(path string, use func(io.Reader)) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return // Whoever reads it in full reports that.
	}
	defer file.Close()
	if !slices.Contains([]string{".gz", ".zst"}, filepath.Ext(path)) {
		use(textfile.NewReader(file))
	} else if text, err := asText(file); err == nil {
		use(text)
	}
}

// startOf returns the first bytes of a file, or none where it cannot be read.
func startOf(path string, size int) (start []byte) {
	withText(path, func(text io.Reader) {
		start = make([]byte, size)
		n, _ := io.ReadFull(text, start) // Most files are shorter.
		start = start[:n]
	})
	return start
}

// firstRecord returns the start of a file's first line, or nothing where that cannot be read.
func firstRecord(path string) (record gjson.Result) {
	withText(path, func(text io.Reader) {
		in := jsonsplit.NewReader(io.LimitReader(text, sampleBytes), relativeBuffer)
		in.Peek()
		line, _ := in.Line()
		record = gjson.ParseBytes(line)
	})
	return record
}

// firstTime returns the first time in a file's first records.
func firstTime(path string) (at time.Time) {
	withText(path, func(text io.Reader) {
		in := jsonsplit.NewReader(io.LimitReader(text, sampleBytes), relativeBuffer)
		for line, err := in.Line(); err == nil; line, err = in.Line() {
			if at = gjson.GetBytes(line, "timestamp").Time(); !at.IsZero() {
				return
			}
		}
	})
	return at
}
