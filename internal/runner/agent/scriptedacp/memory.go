package scriptedacp

import (
	"encoding/json"
	"os"
	"path/filepath"

	"blaiseboard/internal/discovery"
	"blaiseboard/internal/runner/agent"
)

// memory is one conversation. Like a real agent's, it lives under the home
// directory, and its total cost is carried over only by a clean exit.
type memory struct {
	id      string
	spent   agent.Micros
	Asked   []string     `json:"asked"`
	Carried agent.Micros `json:"carried_micros,omitempty"`
}

func (m *memory) path() string {
	dir, err := discovery.StateDir()
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		dir = filepath.Join(os.TempDir(), "blaise") // An image's user may have no home.
	}
	return filepath.Join(dir, "scripted", filepath.Base(m.id)+".json")
}

func (m *memory) load(id string) error {
	*m = memory{id: id}
	data, err := os.ReadFile(m.path())
	if err == nil {
		err = json.Unmarshal(data, m)
	}
	m.spent, m.Carried = m.Carried, 0
	return err
}

// save replaces the file whole, so that a kill cannot leave half of it.
func (m *memory) save() error {
	path := m.path()
	data, err := json.Marshal(m)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = os.WriteFile(path+".new", data, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func (m *memory) close() error {
	if len(m.Asked) == 0 {
		return nil
	}
	m.Carried = m.spent
	return m.save()
}
