package client

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
)

// pieces hands over its data a few bytes at a time.
type pieces struct {
	data []byte
	size int
}

func (p *pieces) Read(into []byte) (int, error) {
	if len(p.data) == 0 {
		return 0, io.EOF
	}
	n := copy(into, p.data[:min(len(p.data), p.size)])
	p.data = p.data[n:]
	return n, nil
}

func wholeFrames(stream []byte, size int) []string {
	var all []string
	reader, into := &frameReader{source: &pieces{stream, size}}, make([]byte, len(stream)+1)
	for {
		n, err := reader.Read(into)
		large := string(reader.ready)
		switch {
		case err == nil:
			all = append(all, string(into[:n]))
		case reader.takeLarge() != nil:
			all = append(all, large)
		default:
			return all
		}
	}
}

func TestALargeFrameKeepsItsPlaceAndLeavesNoLargeBuffer(t *testing.T) {
	text := strings.Repeat("x", 1<<20)
	stream := "data: 1\n\n: note\nevent: big\ndata: a\ndata:" + text + "\n\n" + strings.Repeat("data: 2\n\n", 1<<20)
	reader := &frameReader{source: strings.NewReader(stream)}
	before, _ := io.ReadAll(reader)
	large := fieldsOf(reader.takeLarge())
	if string(before) != "data: 1\n\n" || string(large.name) != "big" || string(large.data) != "a\n"+text {
		t.Errorf("got %q, then %q with %.20q", before, large.name, large.data)
	}
	if after, _ := io.Copy(io.Discard, reader); after != 9<<20 || cap(reader.buf) > busyBuffer {
		t.Errorf("%d bytes followed, and the buffer holds %d", after, cap(reader.buf))
	}
}

func FuzzFrames(f *testing.F) {
	f.Add([]byte(": connected\n\nevent: message\r\ndata: {}\r\n\r\ndata: é\r\rdata: cut"), uint8(1))
	f.Add([]byte("\ufeffdata: 1\n\n\n\ndata: "+strings.Repeat("x", 5000)+"\n\ndata: "+strings.Repeat("y", largeFrame)+"\n\n"), uint8(200))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		plain := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(stream))
		want := slices.DeleteFunc(strings.SplitAfter(plain, "\n\n"), func(frame string) bool {
			return !strings.HasSuffix(frame, "\n\n") || !strings.Contains(frame, "data")
		})
		for i, frame := range want {
			want[i] = strings.TrimPrefix(strings.TrimLeft(frame, "\n"), "\ufeff")
		}
		if got := wholeFrames(bytes.Clone(stream), int(size)+1); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
