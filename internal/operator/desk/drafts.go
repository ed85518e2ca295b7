package desk

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"blaiseboard/internal/operator/rules"
)

// AddRule saves a rule and puts it to work, whichever process acts on its source.
func (d *Desk) AddRule(rule rules.Rule) error {
	rule, err := rule.Pinned(d.diskOf(rule.Source))
	if err = cmp.Or(err, rule.Check()); err != nil {
		return err
	}
	if d.options.SaveRule != nil {
		if err := d.store.locked(func() error { return d.options.SaveRule(rule) }); err != nil {
			return err
		}
	}
	if path := d.options.DraftsPath; path != "" {
		// The process that acts may have another config file, and so another file of drafts.
		d.store.change(func(m *marks) {
			if rule.Expires.After(m.Drafts[path]) {
				m.Drafts[path] = rule.Expires
			}
		})
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rules = d.rules.With(rule)
	d.draftStamps = nil
	return nil
}

// Drafts reads the drafted rules: this desk's own, and those that another board of the user has lately added elsewhere.
func (d *Desk) Drafts() ([]rules.Rule, error) {
	var all []rules.Rule
	for _, path := range d.draftFiles() {
		drafts, err := d.options.LoadRules(path)
		if err != nil {
			return nil, err
		}
		all = append(all, drafts...)
	}
	return all, nil
}

func (d *Desk) draftFiles() []string {
	if d.options.DraftsPath == "" {
		return nil
	}
	expiries := read(d.store, func(m *marks) times { return maps.Clone(m.Drafts) })
	maps.DeleteFunc(expiries, func(path string, until time.Time) bool {
		return path == d.options.DraftsPath || until.Before(time.Now())
	})
	return append([]string{d.options.DraftsPath}, slices.Sorted(maps.Keys(expiries))...)
}

// followDrafts puts the drafted rules to work when their files have changed. One that does not parse changes nothing.
func (d *Desk) followDrafts() {
	files := d.draftFiles()
	var stamps []fileStamp
	for _, path := range files {
		stamps = append(stamps, stampOf(path))
	}
	d.mu.Lock()
	unchanged := slices.EqualFunc(stamps, d.draftStamps, fileStamp.same)
	d.draftStamps = stamps
	d.mu.Unlock()
	if unchanged {
		return
	}
	set := d.written
	for _, path := range files {
		drafts, err := d.options.LoadRules(path)
		if err == nil {
			d.drafted[path] = drafts
		}
		d.Complain("the drafted rules cannot be reloaded, so the earlier ones stay in force", err)
		set = set.With(d.drafted[path]...)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rules = set
}
