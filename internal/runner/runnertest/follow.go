package runnertest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
)

var fenced = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

// Follow does what a page of the manual says. It runs each sh block in turn, and a
// text block is what the one before it must print. Swaps are pairs of old and new text.
func Follow(t testing.TB, page string, swaps ...string) *Project {
	testkit.Binary(t, "blaiseboard/cmd/blaiseboard")
	p := NewProject(t, "")
	p.Env = append(p.Env, "BLAISE_TOKEN=") // As for a new user, the board has to find the runner.
	text, err := os.ReadFile(testkit.Root(t, "docs", page))
	testkit.Must(t, err)
	printed, checked := "", 0
	for _, block := range fenced.FindAllStringSubmatch(strings.NewReplacer(swaps...).Replace(string(text)), -1) {
		switch kind, body := block[1], block[2]; {
		case kind == "sh" && strings.HasPrefix(body, "blaise-agent listen"):
			p.Start(append(strings.Fields(body), "--addr", "127.0.0.1:0")...)
		case kind == "sh":
			// Variables carry over, as they do in the reader's one terminal.
			printed = p.Run(0, "sh", "-aec", `touch ~/vars; . ~/vars; exec 3>&2 2>~/stderr; trap '[ $? = 0 ] || cat ~/stderr' EXIT`+"\n"+body+"export -p >~/vars")
		case kind == "text":
			testkit.Equal(t, printed, body)
			checked++
		}
	}
	if checked == 0 {
		t.Fatalf("%s shows no output to check", page)
	}
	return p
}
