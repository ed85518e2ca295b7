package model

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Cents is an amount of US dollars.
type Cents int64

// String writes the amount as $1,250.00.
func (c Cents) String() string {
	if c < 0 {
		return "-" + (-c).String()
	}
	whole := strconv.FormatInt(int64(c/100), 10)
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return fmt.Sprintf("$%s.%02d", whole, c%100)
}

var dollars = regexp.MustCompile(`^\$?\s?(\d{0,12}|[1-9]\d{0,2}(?:,\d{3}){1,3})(?:\.(\d{1,2}))?$`)

// ParseDollars reads 2, 0.50 or $1,250.00. It refuses what could be read two
// ways, such as 1,25 or 1.250.
func ParseDollars(s string) (Cents, error) {
	m := dollars.FindStringSubmatch(strings.TrimSpace(s))
	if m == nil || m[1]+m[2] == "" {
		return 0, fmt.Errorf("%q is not an amount in dollars: write it like 0.50 or $1,250.00", s)
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(m[1], ",", "")+(m[2] + "00")[:2], 10, 64)
	return Cents(n), err
}

// Amount is a sum that may be unknown. Unknown is never zero.
type Amount struct {
	Cents Cents `json:"cents"`
	Known bool  `json:"known"`
	// UnderACent is set where something was spent, and Cents is still zero.
	UnderACent bool `json:"under_a_cent,omitempty"`
	// AtLeast is set where some of the work went uncounted. It holds for the tokens too, even where the cost is unknown.
	AtLeast bool `json:"at_least,omitempty"`
}

// String writes a known amount as $0.80, <$0.01 or ≥$0.80.
func (a Amount) String() string {
	switch {
	case !a.Known:
		return "unknown"
	case a.AtLeast:
		return "≥" + a.Cents.String()
	case a.UnderACent:
		return "<" + Cents(1).String()
	}
	return a.Cents.String()
}

// Cap is a spending limit: unknown, known to be absent, or set.
type Cap struct {
	Cents Cents `json:"cents"`
	Known bool  `json:"known"`
	Set   bool  `json:"set"`
}

// readCap takes an absent budget as no news, and null as no cap.
func readCap(v gjson.Result) Cap {
	if v.Exists() && v.Type == gjson.Null {
		return Cap{Known: true}
	}
	cents, known := decodeMoney([]byte(v.Get("max_list_cost").Raw))
	return Cap{Cents: cents, Known: known, Set: known}
}

// ParseCap reads a cap in dollars, or the word none.
func ParseCap(s string) (Cap, error) {
	if strings.EqualFold(strings.TrimSpace(s), "none") {
		return Cap{Known: true}, nil
	}
	cents, err := ParseDollars(s)
	if err == nil && cents == 0 {
		err = fmt.Errorf("a cap of %s would let nothing run: for no cap, write none", cents)
	}
	return Cap{Cents: cents, Known: true, Set: true}, err
}

// Money is the amount as the wire writes it.
func (c Cents) Money() json.RawMessage {
	return fmt.Appendf(nil, `{"amount":"%d","currency":"USD"}`, int64(c))
}
