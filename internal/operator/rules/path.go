package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

func pathPattern(glob string, mode pattern.Mode) (*regexp.Regexp, error) {
	expr, err := pattern.Regexp(glob, mode|pattern.Filenames|pattern.EntireString)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(expr)
}

// reinterpreted finds a name that a tool may take for another: a home directory,
// a variable, a drive, a URL, a Windows path, or one with space to trim.
var reinterpreted = regexp.MustCompile(`^[~ ]|^[^/]*:|[\\$]| $`)

// allowsPath is strict. A star covers no hidden file, and no name that could lead elsewhere.
func allowsPath(glob, name string) bool {
	name = path.Clean(name)
	if slices.Contains(strings.Split(name, "/"), "..") || reinterpreted.MatchString(name) || path.IsAbs(name) != path.IsAbs(glob) {
		return false
	}
	expr, err := pathPattern(path.Clean(glob), 0)
	return err == nil && expr.MatchString(name)
}

// deniesPath is broad, so that another spelling of a name does not get past it to
// an allow. It ignores letter case, and a relative glob holds in any directory.
func deniesPath(glob, name string) bool {
	glob, name = path.Clean(glob), path.Clean(name)
	if !path.IsAbs(glob) {
		glob = "**/" + glob
	}
	expr, err := pathPattern(glob, pattern.GlobLeadingDot|pattern.NoGlobCase)
	// With the slash, secrets/** covers the directory itself.
	return err == nil && (expr.MatchString(name) || expr.MatchString(name+"/"))
}
