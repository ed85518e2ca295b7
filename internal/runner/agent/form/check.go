package form

import (
	"fmt"
	"net/mail"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func isNumeric(kind string) bool { return kind == "integer" || kind == "number" }

// wanted says what to type into a field.
func wanted(property gjson.Result) string {
	words := "text"
	switch property.Get("type").Str {
	case "integer":
		words = "a whole number"
	case "number":
		words = "a number"
	}
	return strings.TrimSuffix(words+", "+bounds(property, "minimum", "maximum"), ", ")
}

// problemWith says why a text does not fit a field, or "" if it does.
func problemWith(text string, property gjson.Result) string {
	kind := property.Get("type").Str
	if !isNumeric(kind) {
		return problemWithText(text, property)
	}
	_, notWhole := strconv.ParseInt(text, 10, 64)
	number := gjson.Parse(text)
	if !gjson.Valid(text) || number.Type != gjson.Number || kind == "integer" && notWhole != nil {
		return fmt.Sprintf("%.100q is not %s.", text, wanted(property))
	}
	return outOfRange(number.Num, property, "minimum", "maximum", "It must be %s.")
}

// formats holds a check for each format that the protocol lists.
var formats = map[string]func(string) error{
	"email":     func(text string) error { _, err := mail.ParseAddress(text); return err },
	"uri":       func(text string) error { _, err := url.ParseRequestURI(text); return err },
	"date":      func(text string) error { _, err := time.Parse(time.DateOnly, text); return err },
	"date-time": func(text string) error { _, err := time.Parse(time.RFC3339, text); return err },
}

func problemWithText(text string, property gjson.Result) string {
	format := property.Get("format").Str
	if check := formats[format]; check != nil && check(text) != nil {
		return "It must be in the format " + format + "."
	}
	// A pattern that Go cannot compile is left to the agent.
	if pattern, err := regexp.Compile(property.Get("pattern").Str); err == nil && !pattern.MatchString(text) {
		return "It must match " + pattern.String() + "."
	}
	return outOfRange(float64(utf8.RuneCountInString(text)), property, "minLength", "maxLength", "It must have %s characters.")
}

// outOfRange puts the bounds into a sentence if n is outside them, and otherwise returns "".
func outOfRange(n float64, property gjson.Result, lowKey, highKey, sentence string) string {
	low, high := property.Get(lowKey), property.Get(highKey)
	if low.Type == gjson.Number && n < low.Num || high.Type == gjson.Number && n > high.Num {
		return fmt.Sprintf(sentence, bounds(property, lowKey, highKey))
	}
	return ""
}

func bounds(property gjson.Result, lowKey, highKey string) string {
	var parts []string
	if low := property.Get(lowKey); low.Type == gjson.Number {
		parts = append(parts, "at least "+low.Raw)
	}
	if high := property.Get(highKey); high.Type == gjson.Number {
		parts = append(parts, "at most "+high.Raw)
	}
	return strings.Join(parts, " and ")
}
