package search

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/operator/filter"
	"blaiseboard/model"
)

// Limits on a query.
const (
	maxQueryBytes = 4096
	maxTerms      = 32
)

// Query is some terms, all of which must hold. It is text, and none of it is syntax but the fields named here.
type Query struct {
	// Since leaves out the events before it.
	Since time.Time
	// Fields holds the terms of the caller's own fields.
	Fields []Field

	phrases, without []phrase
	// files are paths, or parts of paths, in lower case.
	files    []string
	rows     filter.Filter
	metadata []Field
}

// Field is a term such as result:failed.
type Field struct {
	Name, Value string
	Negated     bool
}

var (
	// A space after a colon makes it no field, since "source: not found" is what programs print.
	token     = regexp.MustCompile(`(?i)!?cost\s*[<>]=?\s*\$?[\d.]\S*|(?:"[^"]*"?|[^\s"])+`)
	costTerm  = regexp.MustCompile(`(?i)^cost\s*[<>]`)
	retyped   = strings.NewReplacer("“", `"`, "”", `"`, "\u00a0", " ")
	rowFields = []string{"state", "agent", "source", "tool"}
)

// Parse reads a query. A ! negates a term, and quotes keep words together.
// ownFields are those that the caller takes from [Query.Fields]. They take precedence over any other of the same name.
func Parse(text string, now time.Time, ownFields ...string) (Query, error) {
	var q Query
	terms := token.FindAllString(retyped.Replace(text[:min(len(text), maxQueryBytes+1)]), maxTerms+1)
	if len(text) > maxQueryBytes || len(terms) > maxTerms {
		return q, fmt.Errorf("a search takes at most %d terms, in %d bytes", maxTerms, maxQueryBytes)
	}
	for _, term := range terms {
		if err := q.add(term, now, ownFields); err != nil {
			return q, err
		}
	}
	return q, nil
}

func (q *Query) add(term string, now time.Time, ownFields []string) (err error) {
	bare, negated := strings.CutPrefix(term, "!")
	name, value, isField := strings.Cut(bare, ":")
	isField = isField && value != ""
	field := Field{Name: strings.ToLower(name), Value: unquoted(value), Negated: negated}
	switch {
	case isField && slices.Contains(ownFields, field.Name):
		q.Fields = append(q.Fields, field)
	case isField && slices.Contains(rowFields, field.Name), costTerm.MatchString(bare):
		rows, err := filter.Parse(term)
		q.rows = append(q.rows, rows...)
		return err
	case isField && field.Name == "meta":
		return q.addMetadata(field)
	case isField && negated && (field.Name == "file" || field.Name == "since"):
		return fmt.Errorf("%s: cannot be negated", field.Name)
	case isField && field.Name == "file":
		q.files = append(q.files, strings.ToLower(field.Value))
	case isField && field.Name == "since":
		q.Since, err = ParseSince("since:", field.Value, now)
	case unquoted(bare) == "":
	case negated:
		q.without = append(q.without, newPhrase(unquoted(bare)))
	default:
		q.phrases = append(q.phrases, newPhrase(unquoted(bare)))
	}
	return err
}

func unquoted(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, `"`, "")) }

func (q *Query) addMetadata(field Field) error {
	key, value, _ := strings.Cut(field.Value, "=")
	if key == "" {
		return fmt.Errorf("meta: takes KEY=VALUE or KEY, not %q", field.Value)
	}
	q.metadata = append(q.metadata, Field{Name: key, Value: value, Negated: field.Negated})
	return nil
}

// ParseSince reads a duration such as 24h or 7d, or a date. what names it in an error.
func ParseSince(what, text string, now time.Time) (time.Time, error) {
	if days, isDays := strings.CutSuffix(strings.ToLower(text), "d"); isDays {
		if n, err := strconv.Atoi(days); err == nil && n > 0 {
			return now.AddDate(0, 0, -n), nil
		}
	}
	if d, err := time.ParseDuration(strings.ToLower(text)); err == nil && d > 0 {
		return now.Add(-d), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s takes a duration such as 24h or 7d, or a date such as 2026-12-01, not %q", what, text)
}

// Empty reports whether the query has no terms.
func (q *Query) Empty() bool {
	return len(q.phrases)+len(q.without)+len(q.files)+len(q.rows)+len(q.metadata)+len(q.Fields) == 0 && q.Since.IsZero()
}

// Admits reports whether a session meets the terms that are about sessions.
func (q *Query) Admits(s *model.Row) bool {
	return q.rows.Match(s) && !slices.ContainsFunc(q.metadata, func(term Field) bool { return hasMetadata(s.Metadata, term) == term.Negated })
}

func hasMetadata(metadata string, term Field) bool {
	for key, value := range gjson.Parse(metadata).ForEach {
		if strings.EqualFold(key.Str, term.Name) && (term.Value == "" || strings.EqualFold(value.String(), term.Value)) {
			return true
		}
	}
	return false
}

// Recent reports whether something that happened at this time meets since:. With no time, it cannot.
func (q *Query) Recent(at time.Time) bool { return q.Since.IsZero() || !at.Before(q.Since) }

// NamesFiles reports whether an event meets every file: term. Only a call can.
func (q *Query) NamesFiles(e model.Event) bool {
	return !slices.ContainsFunc(q.files, func(file string) bool { return pathIn(e, file) == "" })
}
