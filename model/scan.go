package model

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// scanner checks a JSON object and hands over its top-level members in one
// pass. Every event goes through it, and the libraries need one pass to
// validate, another to pick fields, and do not bound nesting.
type scanner struct {
	data    []byte
	pos     int
	tooDeep bool
}

func scanObject(data []byte, member func(key, value []byte)) error {
	s := scanner{data: data}
	if s.peek() != '{' {
		return fmt.Errorf("not a JSON object")
	}
	if s.object(1, member) {
		s.peek()
		if s.pos == len(data) {
			return nil
		}
	}
	switch {
	case s.tooDeep:
		return fmt.Errorf("nested deeper than %d levels", MaxDepth)
	case s.pos >= len(data):
		return fmt.Errorf("the JSON is cut short")
	}
	return &SyntaxError{Offset: s.pos, Found: data[s.pos]}
}

// SyntaxError locates the first byte of an event that is not JSON.
type SyntaxError struct {
	Offset int
	Found  byte
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid JSON: unexpected %q at byte %d", string([]byte{e.Found}), e.Offset+1)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.pos++
	return true
}

func (s *scanner) value(depth int) bool {
	switch c := s.peek(); c {
	case '"':
		return s.text()
	case '{', '[':
		s.tooDeep = depth >= MaxDepth
		if s.tooDeep {
			return false
		}
		if c == '{' {
			return s.object(depth+1, nil)
		}
		return s.array(depth + 1)
	case 't':
		return s.word("true")
	case 'f':
		return s.word("false")
	case 'n':
		return s.word("null")
	}
	return s.number()
}

func (s *scanner) object(depth int, member func(key, value []byte)) bool {
	s.pos++
	if s.take('}') {
		return true
	}
	for s.peek() == '"' {
		keyStart := s.pos
		if !s.text() {
			return false
		}
		key := s.data[keyStart+1 : s.pos-1]
		if !s.take(':') {
			return false
		}
		s.peek()
		valueStart := s.pos
		if !s.value(depth) {
			return false
		}
		if member != nil {
			member(key, s.data[valueStart:s.pos])
		}
		if !s.take(',') {
			return s.take('}')
		}
	}
	return false
}

func (s *scanner) array(depth int) bool {
	s.pos++
	if s.take(']') {
		return true
	}
	for s.value(depth) {
		if !s.take(',') {
			return s.take(']')
		}
	}
	return false
}

func (s *scanner) text() bool {
	data, i := s.data, s.pos+1
	for i < len(data) {
		for ; i+8 <= len(data); i += 8 {
			if found := special(binary.LittleEndian.Uint64(data[i:])); found != 0 {
				i += bits.TrailingZeros64(found) / 8
				break
			}
		}
		for i < len(data) && data[i] >= ' ' && data[i] != '"' && data[i] != '\\' {
			i++
		}
		s.pos = i
		if i == len(data) || data[i] < ' ' {
			return false
		}
		if data[i] == '"' {
			s.pos++
			return true
		}
		n := escapeLength(data[i:])
		if n == 0 {
			return false
		}
		i += n
	}
	s.pos = len(data)
	return false
}

// special has its lowest set bit in the first of eight bytes that is a quote, a backslash or a control.
func special(w uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	quotes, slashes := w^(ones*'"'), w^(ones*'\\')
	return ((w-ones*' ')&^w | (quotes-ones)&^quotes | (slashes-ones)&^slashes) & highs
}

func escapeLength(b []byte) int {
	if len(b) < 2 {
		return 0
	}
	switch b[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if len(b) < 6 {
			return 0
		}
		for _, c := range b[2:6] {
			if (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'f') {
				return 0
			}
		}
		return 6
	}
	return 0
}

func (s *scanner) word(w string) bool {
	if len(s.data)-s.pos < len(w) || string(s.data[s.pos:s.pos+len(w)]) != w {
		return false
	}
	s.pos += len(w)
	return true
}

func (s *scanner) number() bool {
	s.word("-")
	if !s.word("0") && !s.digits() {
		return false
	}
	if s.word(".") && !s.digits() {
		return false
	}
	if s.word("e") || s.word("E") {
		_ = s.word("+") || s.word("-")
		return s.digits()
	}
	return true
}

func (s *scanner) digits() bool {
	start := s.pos
	for s.pos < len(s.data) && s.data[s.pos] >= '0' && s.data[s.pos] <= '9' {
		s.pos++
	}
	return s.pos > start
}
