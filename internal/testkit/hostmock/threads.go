package hostmock

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"blaiseboard/internal/testkit/wiretest"
)

// thread is a sub-agent's thread, with its own log.
type thread struct {
	id, agent string
	cents     int
	log       [][]byte
}

// outputFile is a file that a session produced.
type outputFile struct{ id, session, name, content string }

// AddThread lists a sub-agent's thread, whose own log has an event for each line of wiretest's shorthand.
func (s *Session) AddThread(id, agent string, cents int, lines ...string) {
	t := thread{id: id, agent: agent, cents: cents}
	for i, line := range lines {
		t.log = append(t.log, wiretest.Raw(fmt.Sprintf("%s_e%d", id, i), time.Now(), line))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.threads = append(s.threads, t)
}

// AddFile gives a session an output file.
func (h *Host) AddFile(s *Session, name, content string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.files = append(h.files, outputFile{id: fmt.Sprint("file_", len(h.files)), session: s.ID, name: name, content: content})
}

func (s *Session) allThreads() []thread {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.threads)
}

func (h *Host) allFiles() []outputFile {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clip(h.files)
}

func (h *Host) listThreads(w http.ResponseWriter, r *http.Request, s *Session) {
	threads := s.allThreads()
	h.page(w, r, len(threads)+1, false, func(i int) []byte {
		if i == 0 {
			return []byte(`{"id":"sthr_primary","parent_thread_id":null,"agent":{"name":"tester"},"usage":null}`)
		}
		t := threads[i-1]
		return fmt.Appendf(nil, `{"id":%q,"parent_thread_id":"sthr_primary","agent":{"name":%q},"usage":{"list_cost":{"amount":"%d","currency":"USD"}}}`,
			t.id, t.agent, t.cents)
	})
}

func (h *Host) threadHistory(w http.ResponseWriter, r *http.Request, s *Session) {
	for _, t := range s.allThreads() {
		if t.id == r.PathValue("thread") {
			h.page(w, r, len(t.log), false, func(i int) []byte { return t.log[i] })
			return
		}
	}
	Refuse(w, http.StatusNotFound, "no such thread")
}

func (h *Host) listFiles(w http.ResponseWriter, r *http.Request) {
	files := slices.DeleteFunc(slices.Clone(h.allFiles()), func(f outputFile) bool { return f.session != r.FormValue("scope_id") })
	h.page(w, r, len(files), false, func(i int) []byte {
		return fmt.Appendf(nil, `{"id":%q,"filename":%q,"size_bytes":%d,"downloadable":true}`, files[i].id, files[i].name, len(files[i].content))
	})
}

func (h *Host) fileContent(w http.ResponseWriter, r *http.Request) {
	for _, file := range h.allFiles() {
		if file.id == r.PathValue("file") {
			fmt.Fprint(w, file.content)
			return
		}
	}
	Refuse(w, http.StatusNotFound, "no such file")
}
