package logfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"blaiseboard/internal/sys/textfile"
)

const (
	sampleBytes = 256 << 10
	// punctuationSample is how much of a text is searched for odd line ends, quotes and spaces.
	punctuationSample = 16 << 10
	// A gzip file may unpack to maxUnpacked, and past ratioFrom to no more than maxRatio times its size.
	maxUnpacked = 16 << 30
	ratioFrom   = 128 << 20
	maxRatio    = 500
)

var (
	byteOrderMark = []byte(textfile.ByteOrderMark)
	gzipMagic     = []byte{0x1f, 0x8b}
	// retypedJSON finds JSON whose punctuation a word processor or a web page has replaced.
	retypedJSON = regexp.MustCompile(`(?m)^(data:)?[\s\[\x{a0}]*\{[\s\x{a0}]*[“”]|^[ \t]*\x{a0}[\s\x{a0}]*["{]|^(data:)?\x{a0}?\{"\w+":\x{a0}|^data:\x{a0}`)
)

// asText unpacks content and turns it into UTF-8 with LF or CRLF line endings.
func asText(content io.Reader) (io.Reader, error) {
	unpacked, err := unpack(content)
	if err != nil {
		return nil, err
	}
	return withPlainPunctuation(textfile.NewReader(unpacked)), nil
}

// unpack undoes gzip, and passes any other content through.
func unpack(content io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(&countingReader{Reader: content}, sampleBytes/4)
	if magic, _ := buffered.Peek(len(gzipMagic)); !bytes.Equal(magic, gzipMagic) {
		return buffered, nil
	}
	packed := &countingReader{Reader: buffered}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, fmt.Errorf("broken gzip: %w", err)
	}
	return bufio.NewReaderSize(&unpackLimit{countingReader{Reader: unpacked}, packed}, sampleBytes), nil
}

// withPlainPunctuation mends lines that end in CR alone, and JSON with curly quotes or no-break spaces.
func withPlainPunctuation(original io.Reader) io.Reader {
	text := bufio.NewReaderSize(original, punctuationSample)
	sample, _ := text.Peek(punctuationSample)
	// A CR at the sample's very end may be half of a CRLF.
	onlyCR := !bytes.ContainsRune(sample, '\n') && bytes.ContainsRune(bytes.TrimSuffix(sample, []byte{'\r'}), '\r')
	// One search for each is many times faster than bytes.ContainsAny, which counts in a directory of thousands.
	has := func(r rune) bool { return bytes.ContainsRune(sample, r) }
	straighten := (has('“') || has('”') || has('\u00a0')) && retypedJSON.Match(sample)
	if !onlyCR && !straighten {
		return text
	}
	return transform.NewReader(text, runes.Map(func(r rune) rune {
		switch {
		case onlyCR && r == '\r':
			return '\n'
		case straighten && (r == '“' || r == '”'):
			return '"'
		case straighten && r == '\u00a0':
			return ' '
		}
		return r
	}))
}

// countingReader counts the bytes read, and after an error returns that error for good.
// bufio's Peek reports the end of a file only once, and reading a terminal again would block.
type countingReader struct {
	io.Reader
	n   int64
	err error
}

func (c *countingReader) Read(p []byte) (n int, _ error) {
	if c.err == nil {
		n, c.err = c.Reader.Read(p)
		c.n += int64(n)
	}
	return n, c.err
}

// unpackLimit stops a gzip file that unpacks to too much.
type unpackLimit struct {
	countingReader
	packed *countingReader
}

func (u *unpackLimit) Read(p []byte) (int, error) {
	n, err := u.countingReader.Read(p)
	switch {
	case u.n > maxUnpacked:
		return 0, fmt.Errorf("it unpacks to more than the limit of %d GiB", maxUnpacked>>30)
	case u.n > ratioFrom && u.n > maxRatio*u.packed.n:
		return 0, fmt.Errorf("it unpacks to more than %d times its size, which is the limit", maxRatio)
	case err != nil && err != io.EOF: //nolint:errorlint // A reader returns io.EOF itself, never wrapped.
		return n, fmt.Errorf("broken gzip: %w", err)
	}
	return n, err
}
