// Package logfile reads the logs that people have, each recognised by its content.
package logfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"blaiseboard/internal/logformat/recording"
	"blaiseboard/internal/sys/textfile"
	"blaiseboard/model"
)

// Item is one thing that a file says about a session.
type Item struct {
	Key model.SessionKey
	// Line says what kind of thing it is. Its time is set only in a recording.
	Line *recording.Line
	// Event and its bytes are good only until the next item.
	Event  model.Event
	Object model.Object
}

// Reader reads files into one stream of items.
type Reader struct {
	Stdin io.Reader
	Each  func(*Item)
	// Warn hears of what was skipped.
	Warn func(string)

	// names holds the file that each session without an id of its own is named
	// after, or "" for a Console export, which may come in several copies.
	names map[string]string
}

// ErrNoEvents is wrapped by the error for a file that holds none.
var ErrNoEvents = errors.New("no events")

// Read reads files, directories, and standard input for "-".
func (r *Reader) Read(paths ...string) error {
	for _, path := range paths {
		if err := r.readPath(path); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readPath(path string) error {
	if path == "-" {
		return r.ReadContent("stdin", r.Stdin)
	}
	source, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer source.Close()
	if info, err := source.Stat(); err == nil && info.IsDir() {
		return r.readDirectory(path)
	}
	return r.ReadContent(path, source)
}

// readDirectory skips, with a warning, the files that are not text or hold no events.
func (r *Reader) readDirectory(dir string) error {
	found := false
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		if info, err := os.Stat(path); hidden || err != nil || !info.Mode().IsRegular() {
			return nil
		}
		switch err = r.readPath(path); {
		case errors.Is(err, ErrNoEvents):
			r.Warn(fmt.Sprintf("skipped %s: it holds no events", path))
			return nil
		case errors.Is(err, textfile.ErrNotText):
			r.Warn(fmt.Sprintf("skipped %v", err))
			return nil
		}
		found = true
		return err
	})
	if err == nil && !found {
		return fmt.Errorf("%s: %w in any file of this directory", dir, ErrNoEvents)
	}
	return err
}

// ReadContent reads one file's content.
func (r *Reader) ReadContent(path string, content io.Reader) error {
	f := &file{reader: r, path: path}
	defer f.order.close()
	err := f.read(content)
	f.order.flush(f.emitEvent)
	if err == nil && f.events == 0 {
		err = fmt.Errorf("%w: expected JSON events, a stream, a recording or numbered plain-word lines", ErrNoEvents)
	}
	if err == nil && f.nextPage > 0 {
		f.warn(f.nextPage, `this page has a "next_page", and none follows: the history is not whole`)
	}
	var located *lineError
	switch {
	case errors.As(err, &located):
		return fmt.Errorf("%s:%d: %w", path, located.line, located.cause)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }
func (e *lineError) Unwrap() error { return e.cause }

var (
	consoleName = regexp.MustCompile(`(?i)session-events-(sesn_\w+|[\w-]+)`)
	idInName    = regexp.MustCompile(`sesn_\w+`)
	endings     = regexp.MustCompile(`(?i)(\.(json|jsonl|ndjson|sse|txt|log|md))?(\.gz)?$`)
)

// sessionID names a session after its file. Only copies of one Console export share a session.
func (r *Reader) sessionID(path string, mayMerge bool) string {
	base, owner := filepath.Base(path), path
	name := cmp.Or(idInName.FindString(base), endings.ReplaceAllString(base, ""))
	if m := consoleName.FindStringSubmatch(base); m != nil {
		name = m[1]
		if mayMerge {
			owner = ""
		}
	}
	if r.names == nil {
		r.names = map[string]string{}
	}
	if earlier, taken := r.names[name]; name == "" || taken && earlier != owner {
		return path
	}
	r.names[name] = owner
	return name
}
