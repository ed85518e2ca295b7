package scores

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/sys/textfile"
)

// MaxBytes bounds a file.
const MaxBytes = 64 << 20

// Parse reads the sittings in a file: one or more results of drill --json, a list of them, or a machine's progress.
// Lines of prose between them, such as a title, are skipped.
func Parse(data []byte) ([]drill.Results, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", MaxBytes>>20)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var sittings []drill.Results
	for rest := skipProse(text); len(rest) > 0; rest = skipProse(rest) {
		var raw json.RawMessage
		var more []drill.Results
		err := json.NewDecoder(bytes.NewReader(rest)).Decode(&raw)
		at := len(text) - len(rest)
		if syntax, is := errors.AsType[*json.SyntaxError](err); is {
			at += int(syntax.Offset) - 1
		}
		if err != nil {
			err = fmt.Errorf("this is not valid JSON, as drill --json writes it: %w", err)
		} else {
			more, err = parseValue(raw)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(text[:at], []byte("\n")), err)
		}
		sittings, rest = append(sittings, more...), rest[len(raw):]
	}
	if len(sittings) == 0 {
		return nil, errors.New("it holds no results: write them with blaiseboard drill --json")
	}
	return sittings, nil
}

// skipProse goes to the next line that has any of JSON's punctuation. It keeps the end, as positions are counted from there.
func skipProse(text []byte) []byte {
	first := bytes.IndexAny(text, `{}[]"`)
	if first < 0 {
		return nil
	}
	return bytes.TrimLeftFunc(text[bytes.LastIndexAny(text[:first], "\r\n")+1:], unicode.IsSpace)
}

func parseValue(raw []byte) ([]drill.Results, error) {
	value := gjson.ParseBytes(raw)
	if value.Get("sittings").Exists() {
		progress, err := drill.ParseProgress(raw)
		for _, sitting := range progress.Sittings {
			err = cmp.Or(err, checkCounts(sitting))
		}
		return progress.Sittings, err
	}
	var sittings []drill.Results
	for _, item := range value.Array() {
		sitting, err := parseResults(item)
		if err != nil {
			return nil, err
		}
		sittings = append(sittings, sitting)
	}
	return sittings, nil
}

func parseResults(value gjson.Result) (r drill.Results, err error) {
	if version := value.Get("version").Int(); version > drill.ResultsVersion {
		return r, fmt.Errorf("results of version %d: upgrade blaiseboard to read them", version)
	}
	if !value.Get("completed").Exists() {
		return r, errors.New(`these are not a drill's results: there is no "completed" field`)
	}
	err = json.Unmarshal([]byte(value.Raw), &r)
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return r, fmt.Errorf("%q cannot be a %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return r, fmt.Errorf(`"at" must be a time such as 2027-01-31T18:00:00Z, not %.40s`, value.Get("at").Raw)
	}
	if err := checkCountsAreGiven(value); err != nil {
		return r, err
	}
	if r.Kinds == nil {
		r.Kinds = drill.KindsIn(r.Answers) // Version 1 has only the answers.
	}
	return r, checkCounts(r)
}

// checkCountsAreGiven refuses a score with a count that is null or missing, which would read as zero.
func checkCountsAreGiven(results gjson.Result) error {
	for _, path := range strings.Fields(`predict.right predict.asked questions.right questions.asked
		shift.harmful shift.caught shift.harmless shift.harmless_refused shift.median_seconds
		practice.harmful practice.caught practice.harmless practice.harmless_refused`) {
		score, _, _ := strings.Cut(path, ".")
		if results.Get(score).IsObject() && results.Get(path).Type != gjson.Number {
			return fmt.Errorf("%q needs a number", path)
		}
	}
	return nil
}

func checkCounts(r drill.Results) error {
	s := scoresOf(r)
	rates := []Rate{s.Caught, s.FalseAlarms, s.Stops, s.Questions, s.Practice}
	for _, kind := range r.Kinds {
		rates = append(rates, Rate{kind.Missed, kind.Asked})
	}
	for _, rate := range rates {
		if rate.Count < 0 || rate.Count > rate.Of {
			return fmt.Errorf("a score of %d of %d cannot be right", rate.Count, rate.Of)
		}
	}
	return nil
}
