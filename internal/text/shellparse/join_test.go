//go:build unix

package shellparse_test

import (
	"os/exec"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/text/shellparse"
)

func TestAShellReadsJoinedWordsBackAsTheyWere(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", `"$(echo x)"`, "`echo x`", "a;b&&c", "*", "~", "line\nbreak", "\x1b[2J", "日本"}
	out, err := exec.Command("bash", "-c", "printf '%s|' "+shellparse.Join(words...)).Output()
	testkit.Must(t, err)
	testkit.Equal(t, string(out), strings.Join(words, "|")+"|")
}
