package textfile

import (
	"encoding/binary"
	"errors"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
)

func TestOnlyAByteOrderMarkChoosesTheEncoding(t *testing.T) {
	const text = "a\ncafé 𝄞\n"
	marked := ByteOrderMark + text
	for _, saved := range []string{text, marked, wiretest.UTF16(marked, binary.LittleEndian), wiretest.UTF16(marked, binary.BigEndian)} {
		got, err := Decode([]byte(saved))
		testkit.Must(t, err)
		testkit.Equal(t, string(got), text)
	}
	for saved, line := range map[string]string{"a\ncaf\xe9\n": "line 2", wiretest.UTF16(text, binary.LittleEndian): "line 1"} {
		_, err := Decode([]byte(saved))
		if !errors.Is(err, ErrNotText) {
			t.Fatalf("%q: got %v", saved, err)
		}
		testkit.Contains(t, err.Error(), line)
	}
}
