package desk

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"blaiseboard/model"
)

const (
	// dutyEvery is the least time between two tries for a lock. A desk at rest tries once a second.
	dutyEvery = time.Second / 2
	// heartbeatLimit is how long the desk on duty may give no sign of life, as when it is suspended, before another stands in.
	heartbeatLimit = 5 * time.Second
)

// Source identifies a source that a desk may act on.
type Source struct {
	Name, URL string
	// Account tells apart the sources at one URL, such as two workspaces. Only its hash is stored.
	Account string
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

// address is the same in every process, whatever each calls the source.
func (s Source) address() string {
	url := strings.ToLower(strings.TrimRight(s.URL, "/"))
	return digest(strings.Replace(url, "://localhost:", "://127.0.0.1:", 1))
}

func (s Source) identity() string { return digest(s.address(), s.Account) }

// duty decides which desk acts on one source. It rests on file locks, which the system frees when a process dies.
//
// A desk that can do the whole job acts while it holds the main lock. One that can do only a part, such as a
// read-only board, never takes that lock. It acts only while no responsive desk holds the main lock, and takes a
// separate lock for its part.
type duty struct {
	main, standIn *flock.Flock
	partial       bool
}

func newDuty(dir string, source Source, part string) *duty {
	stem := filepath.Join(dir, source.identity())
	return &duty{main: flock.New(stem + ".lock"), standIn: flock.New(stem + "-" + digest(part) + ".lock"), partial: part != ""}
}

// seek reports whether this desk is to act now. One that cannot read the source gives way to one that can.
func (u *duty) seek(sourceWorks bool, now time.Time) (bool, error) {
	if err := os.MkdirAll(filepath.Dir(u.main.Path()), 0o700); err != nil {
		return false, err
	}
	if u.partial || !sourceWorks {
		if err := u.main.Unlock(); err != nil {
			return false, err
		}
	} else if held, err := hold(u.main); held || err != nil {
		return held, errors.Join(err, os.Chtimes(u.main.Path(), now, now), u.standIn.Unlock())
	}
	if attended, err := u.attended(now); attended || err != nil {
		return false, errors.Join(err, u.standIn.Unlock())
	}
	return hold(u.standIn)
}

// hold takes a lock or keeps it. A lock whose file was removed keeps nobody out, so it is taken again.
func hold(lock *flock.Flock) (bool, error) {
	if lock.Locked() {
		mine, _ := lock.Stat()
		if current, err := os.Stat(lock.Path()); err == nil && os.SameFile(mine, current) {
			return true, nil
		}
	}
	if err := lock.Unlock(); err != nil {
		return false, err
	}
	return lock.TryLock()
}

// attended reports whether a desk holds the main lock, and has lately touched it.
func (u *duty) attended(now time.Time) (bool, error) {
	probe := flock.New(u.main.Path())
	if free, err := probe.TryRLock(); free || err != nil {
		return false, errors.Join(err, probe.Unlock())
	}
	info, err := os.Stat(u.main.Path())
	return err == nil && now.Sub(info.ModTime()) < heartbeatLimit, err
}

func (u *duty) leave() error { return errors.Join(u.main.Unlock(), u.standIn.Unlock()) }

// updateDuties takes up the sources that are free, and gives up those that another desk should have.
func (d *Desk) updateDuties(health []model.Health) {
	for name, u := range d.duties {
		down := slices.ContainsFunc(health, func(h model.Health) bool { return h.Name == name && h.Problem != "" })
		acts, err := u.seek(!down, time.Now())
		d.complainOnce("the shared lock cannot be used, so this process acts on "+name+" even if another does too", err)
		acts = acts || err != nil
		d.mu.Lock()
		stoodBy, known := d.standsBy[name]
		d.standsBy[name] = !acts
		d.mu.Unlock()
		if d.options.OnDuty != nil && (!known || stoodBy == acts) {
			d.options.OnDuty(name, acts)
		}
	}
}

func (d *Desk) leaveDuties() error {
	var errs []error
	for _, u := range d.duties {
		errs = append(errs, u.leave())
	}
	return errors.Join(errs...)
}

// Acts reports whether this process is the one that runs the rules and the notifications of a source, by its name.
// That can change at any time, and is false for a shared source until [Desk.Run] has begun. It does no I/O.
func (d *Desk) Acts(source string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	standsBy, known := d.standsBy[source]
	return d.duties[source] == nil || known && !standsBy
}

// StandsBy reports whether another process is known to act on a source.
func (d *Desk) StandsBy(source string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.standsBy[source]
}
