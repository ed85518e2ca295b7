package logfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	sampleBytes = 256 << 10
	// A gzip file may unpack to maxUnpacked, and past ratioFrom to no more than maxRatio times its size.
	maxUnpacked = 16 << 30
	ratioFrom   = 128 << 20
	maxRatio    = 500
)

var (
	byteOrderMark = []byte("\ufeff")
	// retyped finds JSON whose punctuation a word processor or a web page has replaced.
	retyped = regexp.MustCompile(`(?m)^(data:)?[\s\[\x{a0}]*\{[\s\x{a0}]*[“”]|^[ \t]*\x{a0}[\s\x{a0}]*["{]|^(data:)?\x{a0}?\{"\w+":\x{a0}|^data:\x{a0}`)
)

// asText unpacks content and turns it into UTF-8 with LF or CRLF line endings.
func asText(content io.Reader) (io.Reader, error) {
	text := bufio.NewReaderSize(&counter{Reader: content}, sampleBytes)
	if magic, _ := text.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		packed := &counter{Reader: text}
		unpacked, err := gzip.NewReader(packed)
		if err != nil {
			return nil, fmt.Errorf("broken gzip: %w", err)
		}
		text = bufio.NewReaderSize(&unpackLimit{counter{Reader: unpacked}, packed}, sampleBytes)
	}
	if head, _ := text.Peek(4); len(head) == 4 {
		little := head[0] == 0xff && head[1] == 0xfe || head[0] != 0 && head[1] == 0 && head[3] == 0
		big := head[0] == 0xfe && head[1] == 0xff || head[0] == 0 && head[1] != 0 && head[2] == 0
		if little || big {
			text = converted(text, unicode.UTF16(unicode.Endianness(little), unicode.UseBOM).NewDecoder())
		}
	}
	if head, _ := text.Peek(3); bytes.Equal(head, byteOrderMark) {
		_, _ = text.Discard(3)
	}
	sample, _ := text.Peek(16 << 10)
	onlyCR := bytes.ContainsRune(sample, '\r') && !bytes.ContainsRune(sample, '\n') && sample[len(sample)-1] != '\r' ||
		bytes.Count(sample, []byte{'\r'}) > 1 && !bytes.ContainsRune(sample, '\n')
	straighten := bytes.ContainsAny(sample, "“”\u00a0") && retyped.Match(sample)
	if !onlyCR && !straighten {
		return text, nil
	}
	return converted(text, runes.Map(func(r rune) rune {
		switch {
		case onlyCR && r == '\r':
			return '\n'
		case straighten && (r == '“' || r == '”'):
			return '"'
		case straighten && r == '\u00a0':
			return ' '
		}
		return r
	})), nil
}

func converted(text io.Reader, by transform.Transformer) *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(text, by), sampleBytes)
}

// counter also repeats its source's last word. Peek forgets an error once it has
// returned it, and a terminal would have to be sent its end of file again.
type counter struct {
	io.Reader
	n   int64
	err error
}

func (c *counter) Read(p []byte) (n int, _ error) {
	if c.err == nil {
		n, c.err = c.Reader.Read(p)
		c.n += int64(n)
	}
	return n, c.err
}

type unpackLimit struct {
	counter
	packed *counter
}

func (u *unpackLimit) Read(p []byte) (int, error) {
	n, err := u.counter.Read(p)
	switch {
	case u.n > maxUnpacked:
		return 0, fmt.Errorf("it unpacks to more than the limit of %d GiB", maxUnpacked>>30)
	case u.n > ratioFrom && u.n > maxRatio*u.packed.n:
		return 0, fmt.Errorf("it unpacks to more than %d times its size, which is the limit", maxRatio)
	case err != nil && err != io.EOF: //nolint:errorlint // A reader's end is this very value.
		return n, fmt.Errorf("broken gzip: %w", err)
	}
	return n, err
}
