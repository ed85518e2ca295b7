package rules

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/pattern"

	"blaiseboard/model"
)

// This file works out what a path or a command means, where people write it in more than one way.

// maxMeanings bounds the globs that braces and lists can make of one path.
const maxMeanings = 256

var (
	// braces finds an innermost list, such as {pem,key}.
	braces = regexp.MustCompile(`(?:^|[^\\$])(\{(?:[^{}\\]|\\.)*,(?:[^{}\\]|\\.)*\})`)
	// notAGlob finds the signs of a variable, a negation or a regular expression.
	notAGlob = regexp.MustCompile(`^(?:\$\{?[A-Z_]+\}?(?:/|$)|[!^])|\\\..*\$$`)
	listSign = regexp.MustCompile(`,\s*|\s*\|\s*|\s+`)
)

// meaningsOf returns the plain globs that a rule's path stands for.
func meaningsOf(text string, verdict model.Verdict, userHome string) ([]string, error) {
	globs, err := expandBraces(text)
	if err != nil || verdict == model.Allow {
		return globs, err
	}
	if !strings.Contains(text, "/") {
		globs = append(globs, strings.ReplaceAll(text, `\`, "/"))
	}
	for _, glob := range slices.Clone(globs) {
		// A name may have a space or a comma of its own, so only what looks like a list of globs is split.
		if parts := listSign.Split(strings.TrimSpace(plainSigns(glob, "-")), -1); strings.Contains(glob, "*") || strings.Contains(glob, ", ") || len(parts) == 1 {
			globs = append(globs, parts...)
		}
	}
	var all []string
	for _, glob := range append(globs, text) {
		switch start := home.FindString(glob); {
		case start != "":
			for _, directory := range homes {
				all = append(all, directory+"/"+glob[len(start):])
			}
			if userHome != "" {
				all = append(all, pattern.QuoteMeta(userHome, 0)+"/"+glob[len(start):])
			}
		case notAGlob.MatchString(glob):
			return nil, errors.New("a glob has no variable, negation or regular expression")
		case glob != "":
			all = append(all, glob)
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

func expandBraces(text string) ([]string, error) {
	var done []string
	for todo := []string{text}; len(todo) > 0; todo = todo[1:] {
		if len(todo)+len(done) > maxMeanings {
			return nil, fmt.Errorf("its braces give more than %d names", maxMeanings)
		}
		glob := todo[0]
		at := braces.FindStringSubmatchIndex(glob)
		if at == nil {
			done = append(done, glob)
			continue
		}
		for choice := range strings.SplitSeq(glob[at[2]+1:at[3]-1], ",") {
			todo = append(todo, glob[:at[2]]+strings.TrimSpace(choice)+glob[at[3]:])
		}
	}
	return done, nil
}

// plainSigns undoes what a word processor or a web page does to dashes, quotes and spaces.
// A long dash that starts a word becomes leadingDash.
func plainSigns(text, leadingDash string) string {
	var plain strings.Builder
	startsWord := true
	for _, r := range text {
		switch isDash := r != '-' && (unicode.Is(unicode.Pd, r) || r == '−'); {
		case isDash && startsWord:
			plain.WriteString(leadingDash)
		case isDash:
			plain.WriteByte('-')
		case r == '‘' || r == '’':
			plain.WriteByte('\'')
		case r == '“' || r == '”':
			plain.WriteByte('"')
		case unicode.Is(unicode.Zs, r):
			plain.WriteByte(' ')
		case !unicode.Is(unicode.Cf, r):
			plain.WriteRune(r)
		}
		startsWord = unicode.IsSpace(r)
	}
	return plain.String()
}

// readingsOf returns the commands that a deny's command can be taken for. A pasted dash may have been one or two.
func readingsOf(text string) (readings []commandPattern, err error) {
	for _, reading := range slices.Compact([]string{text, plainSigns(text, "-"), plainSigns(text, "--")}) {
		p, failed := parseCommandPattern(reading)
		if failed == nil {
			readings = append(readings, p)
		} else if err == nil {
			err = failed
		}
	}
	if len(readings) == 0 {
		return nil, err
	}
	if program := readings[len(readings)-1].words[0]; notAProgram.MatchString(program) {
		return nil, fmt.Errorf("no program is named %q: give one command, as it would be typed", program)
	}
	return readings, nil
}

// notAProgram finds a shell's prompt, a list, and a whole command in quotes.
var notAProgram = regexp.MustCompile(`^[$%]$|,|^[^/]*\s`)
