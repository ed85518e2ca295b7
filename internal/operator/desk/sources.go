package desk

import (
	"path/filepath"
	"time"
)

type sourceIDs struct{ address, identity string }

// AddSource gives the desk one more source, or a new address for one. Call it before the board shows that source's rows.
func (d *Desk) AddSource(source Source) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.added = append(d.added, source)
}

// takeUpAdded is for New and Run alone, so that they can read the sources with no lock. It reports whether there were any.
func (d *Desk) takeUpAdded() bool {
	d.seeking.Lock()
	defer d.seeking.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	added := d.added
	d.added = nil
	if d.options.MarksPath == "" {
		return false
	}
	for _, source := range added {
		if earlier := d.duties[source.Name]; earlier != nil {
			_ = earlier.leaveAllBut(nil) // The others then take over a little later.
		}
		ids, now := sourceIDs{source.address(), source.identity()}, time.Now()
		d.sources[source.Name] = ids
		d.duties[source.Name] = newDuty(filepath.Join(filepath.Dir(d.options.MarksPath), "duty"), source, d.options.Part)
		for _, courier := range d.announcer.couriers {
			d.store.change(func(m *marks) { m.watch(ids.identity, courier.Name, now) })
		}
	}
	return len(added) > 0
}
