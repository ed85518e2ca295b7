package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"blaiseboard/internal/text/shellparse"
	"blaiseboard/model"
)

// Disk reads a session's files. Names are absolute.
type Disk interface {
	// Digest names a file's content. It is "" where there is no such file.
	Digest(name string) (string, error)
	// RealPath follows the symbolic links in a name, as far as it exists.
	RealPath(name string) (string, error)
}

// absent stands in a rule's Files for a file that must not exist.
const absent = "absent"

// Surroundings is what can be found out about a call, beyond its text.
type Surroundings struct {
	// Disk is nil where the session's source is not on this machine.
	Disk Disk
	// Rewritten, if set, reports whether the session's log shows a change to a file that the call runs.
	Rewritten func() bool
}

// plugsInPlace are the plugs that are known to leave an agent among this machine's files.
var plugsInPlace = []string{"blaise:shell", "blaise:mise", "blaise:worktree"}

// worksOnItsHost reports whether a session's files are those of its runner's machine.
func worksOnItsHost(row *model.Row) bool {
	moves := func(plug model.Plug) bool { return !slices.Contains(plugsInPlace, plug.Name) }
	isKnown := row.Can(model.RunEnvironment) || row.Local != nil
	return isKnown && path.IsAbs(row.Environment.Directory) && !slices.ContainsFunc(row.Environment.Plugs, moves)
}

// filesRunBy lists the scripts that a command runs, apart from the system's own programs, and the files that its modules may be.
func filesRunBy(command string) (scripts, modules []string) {
	script, err := shellparse.Parse(command)
	if err != nil {
		return nil, nil
	}
	named := script.Facts("")
	return slices.DeleteFunc(named.Scripts, func(name string) bool {
		return slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}, path.Dir(name))
	}), named.Modules
}

func runsFiles(l commandLine) bool {
	scripts, modules := filesRunBy(l.text)
	return len(scripts)+len(modules) > 0
}

// holdsFor reports whether the files that a call runs are as the rule wants them.
func (r *compiledRule) holdsFor(input *callInput, around Surroundings) bool {
	if len(r.Files) == 0 {
		return !slices.ContainsFunc(input.commands, runsFiles) || around.Rewritten == nil || !around.Rewritten()
	}
	if around.Disk == nil {
		return false
	}
	for name, want := range r.Files {
		if digest, err := around.Disk.Digest(input.resolve(name)); err != nil || cmp.Or(digest, absent) != want {
			return false
		}
	}
	return true
}

// followLinks returns the input as it is once its symbolic links are followed.
func (in *callInput) followLinks(disk Disk) (*callInput, error) {
	root, err := disk.RealPath(in.directory)
	if err != nil {
		return nil, err
	}
	// A link above the session's directory changes nothing, so names keep the directory as the session gives it.
	inRoot := callInput{directory: root}
	follow := func(name string) string {
		// The system follows a link before it takes the .. after it, so the name is not cleaned.
		whole := name
		if !path.IsAbs(name) {
			whole = in.resolve(".") + "/" + name
		}
		target, failed := disk.RealPath(whole)
		err = errors.Join(err, failed)
		if relative, within := inRoot.relative(target); within {
			return path.Join(in.directory, relative)
		}
		return target
	}
	followed := *in
	followed.files = slices.Clone(in.files)
	for i, f := range in.files {
		followed.files[i].name = follow(f.name)
	}
	if in.isWithinSession(in.resolve(".")) && !in.isWithinSession(follow(".")) {
		return nil, errors.New("its working directory leads out of the session's")
	}
	return &followed, err
}

// Pinned returns a drafted rule with the digest of each file that its command runs.
// The disk is nil where the rule's source is not on this machine.
func (r Rule) Pinned(disk Disk) (Rule, error) {
	if r.draftedIn == "" {
		return r, nil
	}
	names, found := slices.Sorted(maps.Keys(r.Files)), false
	scripts, _ := filesRunBy(r.Command)
	if disk == nil && len(scripts) > 0 {
		return r, cannotRead(scripts[0])
	}
	if disk == nil {
		names = nil // Most modules are installed ones, so the session's log must do, as for a written rule.
	}
	from := callInput{directory: r.draftedIn}
	r.Files, r.draftedIn = map[string]string{}, ""
	for _, name := range names {
		digest, err := disk.Digest(from.resolve(name))
		if err != nil {
			return r, fmt.Errorf("no rule was saved: %w", err)
		}
		r.Files[name], found = cmp.Or(digest, absent), found || digest != ""
	}
	if !found && len(scripts) > 0 {
		return r, cannotRead(scripts[0])
	}
	return r, nil
}

func cannotRead(name string) error {
	return fmt.Errorf("the call runs %s, which cannot be read from here, so an allow could not tell if it changed", name)
}
