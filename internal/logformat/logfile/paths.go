package logfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"blaiseboard/internal/logformat/recording"
	"blaiseboard/internal/text/humanize"
)

// Progress says how far a [Reader] has come.
type Progress struct {
	// Files counts those that are done with, and Skipped those among them that were no logs.
	Files, Skipped, AllFiles int
	// AllBytes leaves out standard input, whose size is not known.
	Bytes, AllBytes int64
	// Done is set in the last report, which comes after an error too.
	Done bool
}

// listed is one file to read.
type listed struct {
	path string
	// directory is the one that it was found in, or "" for a file that was named.
	directory string
}

// Read reads files, directories, and standard input for "-". In a directory,
// a file that is no log is skipped, and one warning counts them all.
func (r *Reader) Read(paths ...string) error {
	r.prepare()
	defer func() {
		r.progress.Done = true
		r.report()
	}()
	files, err := r.list(paths)
	if err != nil {
		return err
	}
	var skipped []string
	holdsLog := map[string]bool{}
	for _, file := range files {
		err := r.readFile(file.path)
		switch {
		case err == nil:
			holdsLog[file.directory] = true
		case file.directory != "" && errors.As(err, new(openError)):
			r.Warn("skipped " + err.Error()) // It went away, or is not ours to read.
		case file.directory == "" || !errors.As(err, new(notALog)) || errors.Is(err, recording.ErrVersion):
			return err
		case strings.HasSuffix(file.path, ".meta.json"):
			// Claude Code keeps one beside each sub-agent's log, with which it is read.
		default:
			skipped = append(skipped, file.path)
			r.progress.Skipped++
			// A file that is named like a log may be one that is broken at its very start.
			if !errors.Is(err, ErrNoEvents) && nameOf(file.path) != filepath.Base(file.path) {
				r.Warn("skipped " + err.Error())
			}
		}
		r.progress.Files++
		r.report()
	}
	for _, path := range paths {
		if r.directories[path] && !holdsLog[path] {
			return fmt.Errorf("%s: %w in any file of this directory", path, ErrNoEvents)
		}
	}
	if len(skipped) > 0 {
		r.Warn(skippedWords(skipped))
	}
	return nil
}

func skippedWords(paths []string) string {
	const named = 3
	names := strings.Join(paths[:min(len(paths), named)], ", ")
	if len(paths) > named {
		names += fmt.Sprintf(" and %d more", len(paths)-named)
	}
	return fmt.Sprintf("skipped %s with no events: %s", humanize.Count(len(paths), "file"), names)
}

// notALog marks the error of a file that gave no event.
type notALog struct{ error }

func (e notALog) Unwrap() error { return e.error }

// openError marks the error of a file that could not be opened.
type openError struct{ error }

func (e openError) Unwrap() error { return e.error }

// list finds the files to read. Those that belong to another's session come last, so that it can take them first.
func (r *Reader) list(paths []string) ([]listed, error) {
	var own, ofSubAgents []listed
	add := func(file listed, size int64) {
		if filepath.Base(file.path) == titleIndexName && file.directory != "" {
			return
		}
		r.family.add(filepath.Clean(file.path))
		if strings.Contains(filepath.Base(file.path), ".jsonl") {
			r.listedNames[nameOf(file.path)] = true
		}
		r.progress.AllFiles++
		r.progress.AllBytes += size
		if r.family.isDependent(filepath.Clean(file.path)) {
			ofSubAgents = append(ofSubAgents, file)
		} else {
			own = append(own, file)
		}
	}
	for _, path := range paths {
		if path == "-" {
			add(listed{path: path}, 0)
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		if !info.IsDir() {
			add(listed{path: path}, info.Size())
			continue
		}
		r.directories[path] = true
		if err := walk(path, add, r.Warn); err != nil {
			return nil, err
		}
	}
	return slices.Concat(own, ofSubAgents), nil
}

// walk finds the ordinary files below a directory, apart from the hidden ones.
func walk(dir string, add func(listed, int64), warn func(string)) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == ".":
			return fmt.Errorf("%s: %w", dir, err)
		case err != nil:
			warn(fmt.Sprintf("skipped a part of %s: %v", dir, err))
			return nil
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		if info, err := os.Stat(path); !hidden && err == nil && info.Mode().IsRegular() {
			add(listed{path, dir}, info.Size())
		}
		return nil
	})
}

// readFile reads a file, unless it has been read already.
func (r *Reader) readFile(path string) error {
	if path == "-" {
		return r.ReadContent("stdin", r.counted(r.Stdin))
	}
	if r.done[filepath.Clean(path)] {
		return nil
	}
	source, err := os.Open(path)
	if err != nil {
		return openError{fmt.Errorf("%s: %w", path, errors.Unwrap(err))}
	}
	defer source.Close()
	file := &file{reader: r, path: path, onDisk: true}
	err = file.readAll(r.counted(source))
	r.done[filepath.Clean(path)] = err == nil
	return err
}

func (r *Reader) report() {
	if r.Progress != nil {
		r.Progress(r.progress)
	}
}

// counted reports the bytes of some content as they are read.
func (r *Reader) counted(content io.Reader) io.Reader { return progressReader{content, r} }

type progressReader struct {
	io.Reader
	of *Reader
}

func (p progressReader) Read(into []byte) (int, error) {
	select {
	case <-p.of.Cancel:
		return 0, context.Canceled
	default:
	}
	n, err := p.Reader.Read(into)
	p.of.progress.Bytes += int64(n)
	p.of.report()
	return n, err
}
