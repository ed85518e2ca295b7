package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// pathPattern is a rule's glob.
type pathPattern struct {
	absolute bool
	whole    *regexp.Regexp
	// tails holds what is left of a deny's absolute glob below each of its directories.
	// A relative name that fits one may be a denied file, as the working directory is not known.
	tails []*regexp.Regexp
}

func compileGlob(glob string, mode pattern.Mode) (*regexp.Regexp, error) {
	expr, err := pattern.Regexp(glob, mode|pattern.Filenames|pattern.EntireString)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(expr)
}

func parsePathPattern(glob string, verdict model.Verdict) (p pathPattern, err error) {
	const broad = pattern.GlobLeadingDot | pattern.NoGlobCase
	glob = path.Clean(glob)
	p.absolute = path.IsAbs(glob)
	switch {
	case verdict == model.Allow:
		p.whole, err = compileGlob(glob, 0)
	case !p.absolute:
		p.whole, err = compileGlob("**/"+glob, broad)
	default:
		p.whole, err = compileGlob(glob, broad)
		parts := strings.Split(glob, "/")
		for i := 1; i < len(parts); i++ {
			rest := strings.Join(parts[i:], "/")
			if strings.Trim(rest, "*/") == "" {
				break // A tail of nothing but stars would fit every name.
			}
			if tail, err := compileGlob(rest, broad); err == nil {
				p.tails = append(p.tails, tail)
			}
		}
	}
	return p, err
}

// reinterpreted finds a name that a tool may take for another: a home directory,
// a variable, a drive, a URL, a Windows path, or one with space to trim.
var reinterpreted = regexp.MustCompile(`^[~ ]|^[^/]*:|[\\$]| $`)

// mayLeadElsewhere reports whether the text of a cleaned name does not tell which file it is.
func mayLeadElsewhere(name string) bool {
	return slices.Contains(strings.Split(name, "/"), "..") || reinterpreted.MatchString(name)
}

// allows is strict. A star covers no hidden file, and no name that could lead elsewhere.
func (p *pathPattern) allows(name string) bool {
	if len(name) > maxText || safetext.Line(name) != name {
		return false
	}
	name = path.Clean(name)
	return path.IsAbs(name) == p.absolute && p.whole.MatchString(name) && !mayLeadElsewhere(name)
}

// denies is broad, so that another spelling of a name does not get past it to
// an allow. It ignores letter case, and a relative glob holds in any directory.
func (p *pathPattern) denies(name string) certainty {
	if len(name) > maxText {
		return mightApply
	}
	name = path.Clean(name)
	// With the slash, secrets/** covers the directory itself.
	fits := func(glob *regexp.Regexp) bool { return glob.MatchString(name) || glob.MatchString(name+"/") }
	switch {
	case fits(p.whole):
		return applies
	case mayLeadElsewhere(name), !path.IsAbs(name) && slices.ContainsFunc(p.tails, fits):
		return mightApply
	}
	return doesNotApply
}
