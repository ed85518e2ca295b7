package yamlfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

var curlyQuoted = regexp.MustCompile(`(?s)^[“”‘’„].*[“”‘’]$`)

// ExactText refuses curly quotes and unusual spaces, which editors put in by themselves.
// YAML would keep them, and a rule would then silently match nothing.
func ExactText(node *yaml.Node, what string) (string, error) {
	text, err := Text(node, what)
	if err != nil || Resolve(node).Style != 0 {
		return text, err
	}
	if curlyQuoted.MatchString(text) {
		return "", At(node, `%s is in curly quotes: use straight ones, like "this"`, what)
	}
	if strings.ContainsAny(text, "\u00a0\u200b") {
		return "", At(node, "%s holds a non-breaking or invisible space: type it again, or put it in quotes if that is meant", what)
	}
	return text, nil
}

// VerbatimInto takes any text as it was written, such as a script. With no value, it leaves its target as it is.
func VerbatimInto(target *string) Reader {
	return func(node *yaml.Node, what string) (err error) {
		if !Absent(node) {
			*target, err = Text(node, what)
		}
		return err
	}
}

// TextInto refuses an empty text, which would quietly widen a rule.
func TextInto(target *string) Reader {
	return func(node *yaml.Node, what string) (err error) {
		if *target, err = ExactText(node, what); err == nil && strings.TrimSpace(*target) == "" {
			return At(node, "%s is empty: give it a value, or leave it out", what)
		}
		return err
	}
}

// Parsed reads text that parse must accept. Expected describes a valid value, for the error.
func Parsed(expected string, parse func(text string) bool) Reader {
	return func(node *yaml.Node, what string) error {
		text, err := Text(node, what)
		if err == nil && !parse(strings.TrimSpace(text)) {
			return At(node, "%s must be %s, not %.64q", what, expected, text)
		}
		return err
	}
}

// OneOf reads one of some words, in any letter case.
func OneOf(target *string, choices ...string) Reader {
	read := Parsed("one of "+strings.Join(choices, ", "), func(text string) bool {
		*target = strings.ToLower(text)
		return slices.Contains(choices, *target)
	})
	return func(node *yaml.Node, what string) error {
		err := read(node, what)
		if match := Nearest(Resolve(node).Value, choices); err != nil && match != "" {
			return fmt.Errorf("%w: did you mean %q?", err, match)
		}
		return err
	}
}

// FlagInto reads true or false, in the ways that people write them.
func FlagInto(target *bool) Reader {
	return Parsed("true or false", func(text string) bool {
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			*target = true
		case "false", "no", "off":
			*target = false
		default:
			return false
		}
		return true
	})
}

// CountInto reads a whole number, 0 or more.
func CountInto(target **int) Reader {
	return Parsed("a whole number, 0 or more", func(text string) bool {
		n, err := strconv.Atoi(text)
		*target = &n
		return err == nil && n >= 0
	})
}

// DurationInto reads a duration above zero.
func DurationInto(target *time.Duration) Reader {
	return Parsed("a duration such as 90s or 10m", func(text string) bool {
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		*target = d
		return err == nil && d > 0
	})
}

// TimeInto reads a date or a time, which is local unless it names a zone.
func TimeInto(target *time.Time) Reader {
	return Parsed("a date such as 2027-01-31, or a time such as 2027-01-31T18:00:00Z", func(text string) bool {
		for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04"} {
			if t, err := time.ParseInLocation(layout, strings.ToUpper(text), time.Local); err == nil && !t.IsZero() {
				*target = t
				return true
			}
		}
		return false
	})
}
