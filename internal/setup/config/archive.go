package config

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/sys/yamlfile"
)

// smallestArchive leaves room for SQLite's own tables.
const smallestArchive = 1_000_000

// Archive says whether the events that a board reads are kept, and how many. A limit of 0 is the default one.
type Archive struct {
	Off      bool
	MaxAge   time.Duration
	MaxBytes int64
}

// read takes true or false, or the limits.
func (a *Archive) read(node *yaml.Node, what string) error {
	if yamlfile.Resolve(node).Kind == yaml.MappingNode {
		return yamlfile.Fields{
			"max_age":  yamlfile.Parsed("an age such as 30d or 12h", a.parseAge),
			"max_size": yamlfile.Parsed("a size of 1MB or more, such as 500MB or 2GB", a.parseSize),
		}.Read(node, what)
	}
	on := true
	err := yamlfile.FlagInto(&on)(node, what)
	a.Off = !on
	return err
}

func (a *Archive) parseAge(text string) bool {
	const longest = 36_500
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	number, unit := text, ""
	if at := strings.IndexByte(text, 'd'); at >= 0 {
		number, unit = text[:at], text[at:]
	}
	if days, err := strconv.Atoi(number); err == nil && (unit == "d" || unit == "day" || unit == "days") {
		a.MaxAge = time.Duration(min(days, longest)) * 24 * time.Hour
		return days > 0
	}
	var err error
	a.MaxAge, err = time.ParseDuration(text)
	return err == nil && a.MaxAge > 0
}

func (a *Archive) parseSize(text string) bool {
	size, err := humanize.ParseBytes(text)
	a.MaxBytes = int64(min(size, math.MaxInt64))
	// The library drops commas, so it would read 1,5GB as 15GB.
	return err == nil && size >= smallestArchive && !strings.Contains(text, ",")
}
