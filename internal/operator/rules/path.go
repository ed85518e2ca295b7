package rules

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// pathPattern is a rule's path: one glob for each thing that it can be taken to mean.
type pathPattern []glob

type glob struct {
	absolute bool
	whole    *regexp.Regexp
	// spelled is an allow's glob with its hidden names marked.
	spelled *regexp.Regexp
	// The rest is for a deny. A name that fits doubtful may be a denied file. So may a relative
	// name that fits one of tails, which is what is left of the glob below each of its directories.
	doubtful, tails []*regexp.Regexp
	// parents fits the directories that hold denied files.
	parents []*regexp.Regexp
}

const broadly = pattern.GlobLeadingDot | pattern.NoGlobCase

func compileGlob(text string, mode pattern.Mode) (*regexp.Regexp, error) {
	expr, err := pattern.Regexp(text, mode|pattern.Filenames|pattern.EntireString)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(expr)
}

// compileEach leaves out what is no glob, as half of a bracket is not.
func compileEach(texts ...string) (all []*regexp.Regexp) {
	for _, text := range texts {
		if compiled, err := compileGlob(text, broadly); err == nil {
			all = append(all, compiled)
		}
	}
	return all
}

func parsePathPattern(text string, verdict model.Verdict, userHome string) (pathPattern, error) {
	texts, err := meaningsOf(text, verdict, userHome)
	if err != nil {
		return nil, err
	}
	p := make(pathPattern, len(texts))
	for i, text := range texts {
		if verdict == model.Allow {
			p[i], err = parseAllowedGlob(path.Clean(text))
		} else {
			p[i], err = parseDeniedGlob(path.Clean(text))
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// home is how a path names a home directory, and homes where that usually is.
var home = regexp.MustCompile(`^(?:~[\w.-]*|\$HOME|\$\{HOME\})(?:/|$)`)

var homes = []string{"/home/*", "/Users/*", "/root", "/var/home/*", "~*", "$HOME"}

func parseAllowedGlob(text string) (g glob, err error) {
	if home.MatchString(text) {
		return g, errors.New("the agent's home is not known, so write it out")
	}
	g.absolute = path.IsAbs(text)
	if g.whole, err = compileGlob(text, 0); err != nil {
		return g, err
	}
	g.spelled, err = compileGlob(markHidden(text), 0)
	return g, err
}

var leadingDot = regexp.MustCompile(`(^|/)\\?\.`)

// markHidden puts each hidden name under a directory that no name can have, and that no single wildcard can cross.
func markHidden(name string) string { return leadingDot.ReplaceAllString(name, "$1.\x01/x") }

func parseDeniedGlob(text string) (g glob, err error) {
	parts := strings.Split(text, "/")
	g.absolute = path.IsAbs(text) || slices.Contains(homes, parts[0])
	if !g.absolute {
		// A relative glob holds in any directory.
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." })
		parts = append([]string{"**"}, parts...)
	}
	if g.whole, err = compileGlob(withContents(strings.Join(parts, "/")), broadly); err != nil {
		return g, err
	}
	for i := 1; i < len(parts); i++ {
		if parent := strings.Join(parts[:i], "/"); strings.Trim(parent, "*/") != "" {
			g.parents = append(g.parents, compileEach(parent)...)
		}
		// A tail of nothing but stars would fit every name.
		if rest := strings.Join(parts[i:], "/"); g.absolute && strings.Trim(rest, "*/") != "" {
			g.tails = append(g.tails, compileEach(withContents(rest))...)
		}
	}
	switch rest := strings.Trim(strings.Join(parts[1:], "/"), "/"); {
	case !g.absolute || strings.Trim(rest, "*/") == "":
	case parts[0] == "~*":
		g.doubtful = compileEach(withContents("**/" + rest)) // The home may be anywhere.
	case !strings.Contains(strings.TrimRight(rest, "*/"), "/"):
		g.tails = compileEach("**") // A session's directory is often a top-level one, or within it.
	}
	return g, nil
}

// withContents extends a glob to all that is below what it names.
func withContents(text string) string {
	if path.Base(text) == "**" {
		return text
	}
	return path.Join(text, "**")
}

// reinterpreted finds a name that a tool may take for another: a home directory,
// a variable, a drive, a URL, a Windows path, or one with space to trim.
var reinterpreted = regexp.MustCompile(`^[~ ]|^[^/]*:|[\\$]| $`)

// mayLeadElsewhere reports whether the text of a cleaned name does not tell which file it is.
func mayLeadElsewhere(name string) bool {
	return slices.Contains(strings.Split(name, "/"), "..") || reinterpreted.MatchString(name)
}

// allows is strict. A wildcard covers no hidden file, and no name that could lead elsewhere.
func (p pathPattern) allows(input *callInput, name string) bool {
	if len(name) > maxText || safetext.Line(name) != name || name == "" || reinterpreted.MatchString(name) {
		return false
	}
	resolved := input.resolve(name)
	relative, within := input.relative(resolved)
	return slices.ContainsFunc(p, func(g glob) bool {
		if g.absolute {
			return path.IsAbs(resolved) && g.allows(resolved)
		}
		return within && g.allows(relative)
	})
}

// allows takes a hidden name only where the glob spells out its dot, which *.env and *.* do not.
func (g glob) allows(name string) bool {
	return g.whole.MatchString(name) && g.spelled.MatchString(markHidden(name))
}

// denies is broad, so that another spelling of a name does not get past it to an
// allow. It ignores letter case, and covers all that is below a directory.
func (p pathPattern) denies(input *callInput, name string) certainty {
	if len(name) > maxText {
		return mightApply
	}
	name = input.resolve(name)
	relative, within := input.relative(name)
	result := doesNotApply
	for _, g := range p {
		switch {
		case covers(name, g.whole):
			return applies
		case mayLeadElsewhere(name), covers(name, g.doubtful...), !path.IsAbs(name) && covers(name, g.tails...):
			result = mightApply
		case g.absolute && within && covers("/"+relative, g.whole):
			result = mightApply // The glob may start from the session's directory, as one in .gitignore does.
		}
	}
	return result
}

// covers reports whether some glob from [withContents] fits a name. With the slash, secrets/** covers the directory itself.
func covers(name string, globs ...*regexp.Regexp) bool {
	return slices.ContainsFunc(globs, func(g *regexp.Regexp) bool { return g.MatchString(name + "/") })
}

// mayLieUnder reports whether a resolved name may be a directory that holds a denied file.
func (p pathPattern) mayLieUnder(name string) bool {
	return name == "/" || name == "." || slices.ContainsFunc(p, func(g glob) bool {
		return slices.ContainsFunc(g.parents, func(parent *regexp.Regexp) bool { return parent.MatchString(name) })
	})
}
