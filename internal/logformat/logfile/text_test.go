package logfile_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/internal/testkit/wiretest"
)

func TestWhatIsNotTextIsRefusedAsSuch(t *testing.T) {
	const words = "1 status running\n2 in message \"café\"\n"
	notText := map[string]string{
		"utf16.jsonl": wiretest.UTF16(wiretest.JSONLines(wiretest.Log("running")), binary.LittleEndian),
		"zeros.bin":   strings.Repeat("\x00", 100),
		"latin1.txt":  strings.Replace(words, "é", "\xe9", 1),
	}
	for name, content := range notText {
		err := logtest.Files(testkit.Write(t, name, content)).Err
		if err == nil {
			t.Fatalf("%s was read", name)
		}
		testkit.Contains(t, err.Error(), name, "it is not text")
	}

	notText["good.txt"] = words
	result := logtest.Files(directory(t, notText))
	testkit.Must(t, result.Err)
	testkit.Equal(t, len(result.Sessions), 1)
	testkit.Contains(t, strings.Join(result.Warnings, "\n"), "latin1.txt: line 2: it is not text", "utf16.jsonl: it is not text")
}
