package desk

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/sys/lease"
	"blaiseboard/model"
)

// dutyEvery is the least time between two tries for a lock. A desk at rest tries once a second.
const dutyEvery = time.Second / 2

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

// duty decides which desk acts on one source.
//
// A desk that can do the whole job acts while it holds a lease of the main line. One that can do only a part, such as
// a read-only board or one that cannot read the source, acts only while no such desk does, and holds a lease of its part's line.
type duty struct {
	main, part, blind line
	partial           bool
}

func newDuty(dir string, source Source, part string) *duty {
	stem := filepath.Join(dir, source.identity())
	return &duty{
		main: line{stem: stem}, part: line{stem: stem + "-" + digest(part)}, blind: line{stem: stem + "-blind"}, partial: part != "",
	}
}

// seek reports whether this desk is to act now.
func (u *duty) seek(sourceWorks bool) (bool, error) {
	own := &u.main
	if !sourceWorks {
		own = &u.blind
	} else if u.partial {
		own = &u.part
	}
	if err := u.leaveAllBut(own); err != nil {
		return false, err
	}
	if own != &u.main {
		if attended, err := u.main.attended(); attended || err != nil {
			return false, errors.Join(err, own.leaveFrom(0))
		}
	}
	return own.seek()
}

func (u *duty) leaveAllBut(kept *line) error {
	var errs []error
	for _, l := range []*line{&u.main, &u.part, &u.blind} {
		if l != kept {
			errs = append(errs, l.leaveFrom(0))
		}
	}
	return errors.Join(errs...)
}

// line is a row of leases. A desk takes the first whose holder is not stuck, so any number may be suspended.
type line struct {
	stem   string
	leases []*lease.Lease
}

func (l *line) at(place int) *lease.Lease {
	if place == len(l.leases) {
		l.leases = append(l.leases, lease.New(l.stem+strings.Repeat("+", place)+".lock"))
	}
	return l.leases[place]
}

func (l *line) seek() (bool, error) {
	for place := 0; ; place++ {
		if holder, err := l.at(place).Take(); holder != lease.Stuck {
			return holder == lease.Mine, errors.Join(err, l.leaveFrom(place+1))
		}
	}
}

// attended reports whether a desk that is not stuck holds one of the leases.
func (l *line) attended() (bool, error) {
	for place := 0; l.at(place).Exists(); place++ {
		if holder, err := l.at(place).Look(); holder == lease.Other || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

func (l *line) leaveFrom(place int) error {
	var errs []error
	for _, held := range l.leases[place:] {
		errs = append(errs, held.Release())
	}
	return errors.Join(errs...)
}

// updateDuties takes up the sources that are free, and gives up those that another desk should have.
func (d *Desk) updateDuties(health []model.Health) {
	d.seeking.Lock()
	defer d.seeking.Unlock()
	if d.aside {
		return
	}
	for name, u := range d.duties {
		down := slices.ContainsFunc(health, func(h model.Health) bool { return h.Name == name && h.Problem != "" })
		acts, err := u.seek(!down)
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
	d.seeking.Lock()
	defer d.seeking.Unlock()
	d.mu.Lock()
	clear(d.standsBy)
	d.mu.Unlock()
	var errs []error
	for _, u := range d.duties {
		errs = append(errs, u.leaveAllBut(nil))
	}
	return errors.Join(errs...)
}

// StepAside gives up every source until resume is called. It is for a process that is about to be suspended.
func (d *Desk) StepAside() (resume func()) {
	setAside := func(aside bool) {
		d.seeking.Lock()
		defer d.seeking.Unlock()
		d.aside = aside
	}
	setAside(true)
	_ = d.leaveDuties() // The others then take over a little later, as from any process that is stuck.
	return func() { setAside(false) }
}

// Acts reports whether this process is the one that runs the rules of a source, and is the first to announce its items, by its name.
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
