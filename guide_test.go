package blaiseboard

import (
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
)

func TestTheGuideNamesEveryPackage(t *testing.T) {
	guide := testkit.Read(t, "docs/code.md")
	for _, path := range strings.Fields(list(t, "./...")) {
		name, belowRoot := strings.CutPrefix(path, "blaiseboard/")
		if belowRoot && !strings.Contains(guide, "`"+name+"`") {
			t.Errorf("docs/code.md does not name `%s`: add it to a table there, with its job", name)
		}
	}
}
