package runnertest

import (
	"regexp"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
)

var fenced = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

// Block is a fenced block of a page of the manual.
type Block struct{ Kind, Body string }

// Blocks returns a page's blocks. Swaps are pairs of old and new text.
func Blocks(t testing.TB, page string, swaps ...string) (blocks []Block) {
	text := strings.NewReplacer(swaps...).Replace(testkit.Read(t, testkit.Root(t, "docs", page)))
	for _, found := range fenced.FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, Block{found[1], found[2]})
	}
	return blocks
}

// NewReader returns the empty project of someone who reads the manual.
func NewReader(t testing.TB) *Project {
	testkit.Binary(t, "blaiseboard/cmd/blaiseboard")
	p := NewProject(t, "")
	p.Env = append(p.Env, "BLAISE_TOKEN=") // As for a new user, the board has to find the runner.
	return p
}

// Type runs a block's commands, and returns their stdout. Variables carry over, as they do in the reader's one terminal.
func (p *Project) Type(commands string) string {
	p.T.Helper()
	return p.Run(0, "sh", "-aec", `touch ~/vars; . ~/vars; exec 3>&2 2>~/stderr; trap '[ $? = 0 ] || cat ~/stderr' EXIT`+"\n"+commands+"export -p >~/vars")
}

// Follow does what a page of the manual says. It runs each sh block in turn, and a
// text block is what the one before it must print. Swaps are pairs of old and new text.
func Follow(t testing.TB, page string, swaps ...string) *Project {
	p := NewReader(t)
	printed, checked := "", 0
	for _, block := range Blocks(t, page, swaps...) {
		switch {
		case block.Kind == "sh" && strings.HasPrefix(block.Body, "blaise-agent listen"):
			p.Start(append(strings.Fields(block.Body), "--addr", "127.0.0.1:0")...)
		case block.Kind == "sh":
			printed = p.Type(block.Body)
		case block.Kind == "text":
			testkit.Equal(t, printed, block.Body)
			checked++
		}
	}
	if checked == 0 {
		t.Fatalf("%s shows no output to check", page)
	}
	return p
}
