package wiretest

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"blaiseboard/model"
)

// JSONLines writes a log, an event a line.
func JSONLines(log model.Events) string {
	var text strings.Builder
	for _, e := range log {
		text.Write(e.Raw)
		text.WriteByte('\n')
	}
	return text.String()
}

// UTF16 encodes text as Windows tools do.
func UTF16(text string, order binary.AppendByteOrder) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

// Gzip packs text.
func Gzip(text string) string {
	var out bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	_, _ = packer.Write([]byte(text))
	_ = packer.Close()
	return out.String()
}

// Curly sets quotes as a word processor does.
func Curly(text string) string {
	var out strings.Builder
	last := ' '
	for _, r := range text {
		switch {
		case r == '"' && strings.ContainsRune(" \t\n[{", last):
			out.WriteRune('“')
		case r == '"':
			out.WriteRune('”')
		case r == '\'':
			out.WriteRune('’')
		default:
			out.WriteRune(r)
		}
		last = r
	}
	return out.String()
}
