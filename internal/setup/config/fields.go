package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/sys/yamlfile"
)

// reader reads the value of the key named what.
type reader func(node *yaml.Node, what string) error

type fields []struct {
	key  string
	read reader
}

func (known fields) names() []string {
	names := make([]string, len(known))
	for i, f := range known {
		names[i] = f.key
	}
	return names
}

func readFields(node *yaml.Node, what string, known fields) error {
	given, err := yamlfile.Mapping(node, what, known.names())
	for _, f := range known {
		if value := given[f.key]; err == nil && value != nil {
			err = f.read(value, f.key)
		}
	}
	return err
}

var curlyQuoted = regexp.MustCompile(`(?s)^[“”‘’„].*[“”‘’]$`)

// exactText refuses curly quotes and unusual spaces, which editors put in by themselves.
// YAML would keep them, and a rule would then silently match nothing.
func exactText(node *yaml.Node, what string) (string, error) {
	text, err := yamlfile.Text(node, what)
	if err != nil || yamlfile.Resolve(node).Style != 0 {
		return text, err
	}
	if curlyQuoted.MatchString(text) {
		return "", yamlfile.At(node, `%s is in curly quotes: use straight ones, like "this"`, what)
	}
	if strings.ContainsAny(text, "\u00a0\u200b") {
		return "", yamlfile.At(node, "%s holds a non-breaking or invisible space: type it again, or put it in quotes if that is meant", what)
	}
	return text, nil
}

// textInto refuses an empty text, which would quietly widen a rule.
func textInto(target *string) reader {
	return func(node *yaml.Node, what string) (err error) {
		if *target, err = exactText(node, what); err == nil && strings.TrimSpace(*target) == "" {
			return yamlfile.At(node, "%s is empty: give it a value, or leave it out", what)
		}
		return err
	}
}

// optional lets a setting be turned off with "" or with no value.
func optional(read reader) reader {
	return func(node *yaml.Node, what string) error {
		if text, err := yamlfile.Text(node, what); yamlfile.Absent(node) || err == nil && text == "" {
			return nil
		}
		return read(node, what)
	}
}

// checked runs a check after a value has been read, and puts the line on its error.
func checked(read reader, check func() error) reader {
	return func(node *yaml.Node, what string) error {
		if err := read(node, what); err != nil {
			return err
		}
		if err := check(); err != nil {
			return yamlfile.At(node, "%v", err)
		}
		return nil
	}
}

// parsed reads text that parse must accept. Expected describes a valid value, for the error.
func parsed(expected string, parse func(text string) bool) reader {
	return func(node *yaml.Node, what string) error {
		text, err := yamlfile.Text(node, what)
		if err == nil && !parse(strings.TrimSpace(text)) {
			return yamlfile.At(node, "%s must be %s, not %.64q", what, expected, text)
		}
		return err
	}
}

func oneOf(target *string, choices ...string) reader {
	return parsed("one of "+strings.Join(choices, ", "), func(text string) bool {
		*target = strings.ToLower(text)
		return slices.Contains(choices, *target)
	})
}

func flagInto(target *bool) reader {
	return parsed("true or false", func(text string) bool {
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

func countInto(target **int) reader {
	return parsed("a whole number, 0 or more", func(text string) bool {
		n, err := strconv.Atoi(text)
		*target = &n
		return err == nil && n >= 0
	})
}

func durationInto(target *time.Duration) reader {
	return parsed("a duration such as 90s or 10m", func(text string) bool {
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		*target = d
		return err == nil && d > 0
	})
}

func timeInto(target *time.Time) reader {
	return parsed("a date such as 2027-01-31, or a time such as 2027-01-31T18:00:00Z", func(text string) bool {
		for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04"} {
			if t, err := time.ParseInLocation(layout, strings.ToUpper(text), time.Local); err == nil && !t.IsZero() {
				*target = t
				return true
			}
		}
		return false
	})
}

func eachInto[T any](target *[]T, read func(node *yaml.Node, earlier []T) (T, error)) reader {
	return func(node *yaml.Node, what string) error {
		items, err := yamlfile.Sequence(node, what, "[{name: ...}]")
		for _, item := range items {
			value, err := read(item, *target)
			if err != nil {
				return err
			}
			*target = append(*target, value)
		}
		return err
	}
}
