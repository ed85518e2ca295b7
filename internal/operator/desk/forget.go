package desk

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"blaiseboard/internal/sys/disk"
	"blaiseboard/internal/text/safetext"
)

// Forget removes the notes on some sessions from a file of marks, and from its corrupt copies.
// It gives each file of drafted rules to forgetDrafts, while no desk writes to it.
func Forget(marksPath, draftsPath string, sessions []string, forgetDrafts func(path string) error) error {
	s, err := openReplica(&fileStore{path: marksPath, complain: func(string, error) {}})
	if err != nil {
		return err
	}
	isGone := func(session string) bool { return slices.Contains(sessions, session) }
	if slices.ContainsFunc(slices.Collect(maps.Keys(s.marks.Notes)), isGone) {
		s.change(func(m *marks) {
			for _, session := range sessions {
				delete(m.Notes, session)
			}
		})
		err = s.lastSync()
	}
	return errors.Join(err, s.locked(func() (err error) {
		for _, path := range append(slices.Collect(maps.Keys(s.marks.Drafts)), draftsPath) {
			err = errors.Join(err, forgetDrafts(path))
		}
		return errors.Join(err, forgetInCorrupt(marksPath, sessions))
	}))
}

// noteText is what follows the session in a note.
const noteText = `(?:,"(?:title|text)":"(?:[^"\\]|\\.)*"?)+`

// forgetInCorrupt works on the text of the files that do not parse, so that the other notes in them can still be saved by hand.
func forgetInCorrupt(marksPath string, sessions []string) error {
	entries, err := os.ReadDir(filepath.Dir(marksPath))
	for _, entry := range entries {
		if name := filepath.Base(marksPath); entry.Name() != name && !strings.HasPrefix(entry.Name(), name+".corrupt") {
			continue
		}
		path := filepath.Join(filepath.Dir(marksPath), entry.Name())
		before, failed := os.ReadFile(path)
		after := before
		for _, session := range sessions {
			if named := `"session":` + safetext.Quote(session); bytes.Contains(after, []byte(named)) {
				after = regexp.MustCompile(regexp.QuoteMeta(named)+noteText).ReplaceAllLiteral(after, []byte(named))
			}
		}
		if len(after) < len(before) {
			failed = disk.Replace(path, after)
		}
		err = errors.Join(err, failed)
	}
	return err
}
