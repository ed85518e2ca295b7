// Package textfile turns bytes into text. They are UTF-8, unless a byte order mark
// says that they are UTF-16. No other encoding is guessed.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ByteOrderMark is left in the middle of a text where two files were joined.
const ByteOrderMark = "\ufeff"

// ErrNotText is wrapped by the error for content that is not text.
var ErrNotText = errors.New("it is not text: save it as UTF-8, or as UTF-16 with a byte order mark")

// NewReader decodes content, and drops its byte order mark. Without one the bytes pass unchanged.
func NewReader(content io.Reader) io.Reader {
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop))
}

// Decode is [NewReader] and [Check] for content that is read whole.
func Decode(content []byte) ([]byte, error) {
	text, err := io.ReadAll(NewReader(bytes.NewReader(content)))
	if err != nil {
		return nil, err
	}
	return text, Check(text)
}

// Check names the first line that is not UTF-8, or that holds a zero byte.
func Check(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("line %d: %w", number, ErrNotText)
		}
	}
	return nil
}
