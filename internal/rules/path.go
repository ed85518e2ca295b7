package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// pathPattern's stars cover hidden files only for a deny. An allow must name them.
func pathPattern(glob string, allow bool) (*regexp.Regexp, error) {
	mode := pattern.Filenames | pattern.EntireString
	if !allow {
		mode |= pattern.GlobLeadingDot
	}
	expr, err := pattern.Regexp(path.Clean(glob), mode)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(expr)
}

func matchPath(glob, name string, allow bool) bool {
	name = path.Clean(name)
	elsewhere := slices.Contains(strings.Split(name, "/"), "..") || strings.ContainsAny(name, `\$`) ||
		strings.HasPrefix(name, "~") || path.IsAbs(name) != path.IsAbs(glob)
	expr, err := pathPattern(glob, allow)
	return err == nil && (!allow || !elsewhere) && expr.MatchString(name)
}
