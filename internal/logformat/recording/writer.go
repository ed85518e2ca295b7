package recording

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"blaiseboard/internal/text/safetext"
)

const (
	// On Windows a lock would bar our own writes to the file.
	locksAreAdvisory = runtime.GOOS != "windows"
	flushEvery       = 200 * time.Millisecond
	// backlogLimit is how much waits in memory for a disk that is full or slow.
	backlogLimit = 128 << 20
	// closeTimeout is how long Close waits for a pipe that nobody reads.
	closeTimeout = 2 * time.Second
	// shortestKey keeps a key such as "test" from masking ordinary words.
	shortestKey = 8
)

// Writer appends to a recording. It never makes its caller wait for the disk.
type Writer struct {
	file *os.File
	lock *flock.Flock
	wake chan struct{}
	stop chan struct{}
	done chan struct{}

	mu      sync.Mutex
	pending []byte
	lost    bool
	err     error
}

// Append opens the recording at path, or starts one.
func Append(path string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	w := &Writer{file: file, wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{})}
	if err := w.claim(path); err != nil {
		w.release()
		return nil, fmt.Errorf("cannot record to %s: %w", path, err)
	}
	w.Write(Line{Format: Format, Version: Version, Kind: Start}, "")
	go w.run()
	return w, nil
}

// claim locks the file, and refuses one that holds anything but a recording.
func (w *Writer) claim(path string) error {
	info, err := w.file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if locksAreAdvisory {
		w.lock = flock.New(path)
		if locked, err := w.lock.TryLock(); err == nil && !locked {
			return errors.New("another blaiseboard is recording to it")
		}
	}
	if info.Size() > 0 {
		first, _ := bufio.NewReader(io.NewSectionReader(w.file, 0, 4096)).ReadBytes('\n')
		if line, err := Parse(first); errors.Is(err, ErrVersion) {
			return err
		} else if err != nil || line.Kind != Start {
			return errors.New("it holds something other than a recording: choose another name")
		}
		last := []byte{0}
		if _, err := w.file.ReadAt(last, info.Size()-1); err != nil {
			return err
		}
		if last[0] != '\n' {
			w.pending = []byte{'\n'} // End the line that a crash left unfinished, so that it does not spoil the next.
		}
	}
	return w.file.Chmod(0o600)
}

// Write adds a line, stamped with the time. The source's key is masked wherever it shows.
func (w *Writer) Write(line Line, key string) {
	event := line.Event
	line.At, line.Event = time.Now().UTC(), nil
	data, err := json.Marshal(line)
	if err != nil {
		return // Only a raw field could fail, and those were decoded before they came here.
	}
	if len(event) > 0 {
		// Marshal would escape and check the event again. A raw newline can only be white space in it.
		data = append(append(append(data[:len(data)-1], `,"event":`...), event...), '}')
		if bytes.ContainsAny(event, "\r\n") {
			data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\n"), nil), []byte("\r"), nil)
		}
	}
	data = withoutKey(data, key)
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.pending) > backlogLimit {
		w.lost = true
		return
	}
	w.noteLoss()
	w.pending = append(append(w.pending, data...), '\n')
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// withoutKey masks a key as it stands, and as JSON escapes it.
func withoutKey(data []byte, key string) []byte {
	if len(key) < shortestKey {
		return data
	}
	forms := []string{key}
	if strings.ContainsAny(key, `"\<>&/`) {
		strict, _ := json.Marshal(key)
		quoted := safetext.Quote(key)
		quoted = quoted[1 : len(quoted)-1]
		forms = []string{string(strict[1 : len(strict)-1]), quoted, strings.ReplaceAll(quoted, "/", `\/`)}
	}
	for _, form := range forms {
		if bytes.Contains(data, []byte(form)) {
			data = bytes.ReplaceAll(data, []byte(form), []byte("[key]"))
		}
	}
	return data
}

// noteLoss marks the place of the lines that were dropped. The lock is held.
func (w *Writer) noteLoss() {
	if w.lost {
		w.pending = fmt.Appendf(w.pending, `{"kind":%q,"at":%q}`+"\n", Lost, time.Now().UTC().Format(time.RFC3339Nano))
		w.lost = false
	}
}

func (w *Writer) run() {
	defer close(w.done)
	for {
		if w.flush() == nil {
			select {
			case <-w.wake:
			case <-w.stop:
				return
			}
		}
		select {
		case <-time.After(flushEvery):
		case <-w.stop:
			return
		}
	}
}

// flush keeps what it could not write, and goes on from that very byte next time.
func (w *Writer) flush() error {
	w.mu.Lock()
	batch := w.pending
	w.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	n, err := w.file.Write(batch)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending, w.err = w.pending[n:], err
	if len(w.pending) == 0 {
		w.pending = nil
	}
	return err
}

// Err says why the recording is behind, if it is.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.err != nil:
		return fmt.Errorf("the recording cannot be written: %w", w.err)
	case w.lost:
		return errors.New("the recording is losing lines: its disk cannot keep up")
	}
	return nil
}

// Close writes what is left.
func (w *Writer) Close() error {
	_ = w.file.SetWriteDeadline(time.Now().Add(closeTimeout)) // A regular file takes no deadline.
	close(w.stop)
	<-w.done
	w.mu.Lock()
	w.noteLoss()
	w.mu.Unlock()
	_ = w.flush()
	_ = w.file.Sync() // Pipes and devices cannot sync.
	w.release()
	return w.Err()
}

func (w *Writer) release() {
	if w.lock != nil {
		_ = w.lock.Unlock()
	}
	_ = w.file.Close()
}
