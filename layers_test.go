package blaiseboard

import (
	"slices"
	"strings"
	"testing"
)

// layers lists the wings from the bottom up. A package may import its own wing and
// those of lower layers. Wings that share a layer may not import each other.
var layers = [][]string{
	{"model", "blaiseboard"},
	{"internal/sys", "internal/text"},
	{"internal/protocol"},
	{"internal/client", "internal/history"},
	{"internal/logformat"},
	{"internal/operator"},
	{"feed"},
	{"internal/setup"},
	{"internal/drill", "internal/runner"},
	{"internal/demo", "ui"},
	{"cmd", "examples"},
}

// wingOf returns a package's wing and its layer. The layer is -1 for a package in no wing.
func wingOf(pkg string) (wing string, layer int) {
	for layer, wings := range layers {
		for _, wing := range wings {
			if pkg == wing || strings.HasPrefix(pkg, wing+"/") {
				return wing, layer
			}
		}
	}
	return "", -1
}

func mayImport(from, to string) bool {
	fromWing, fromLayer := wingOf(from)
	toWing, toLayer := wingOf(to)
	return toLayer >= 0 && (fromWing == toWing || toLayer < fromLayer)
}

// isTestKit reports whether a package serves only tests. A kit stands above every wing.
func isTestKit(pkg string) bool {
	return strings.HasPrefix(pkg, "internal/testkit") || strings.HasSuffix(pkg, "test")
}

func TestNoImportRunsUpward(t *testing.T) {
	for line := range strings.Lines(list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], "blaiseboard/")
		if isTestKit(from) {
			continue
		}
		if _, layer := wingOf(from); layer < 0 {
			t.Errorf("%s is in no wing: move it into one, or add its wing to layers", from)
		}
		for _, path := range paths[1:] {
			to := strings.TrimPrefix(path, "blaiseboard/")
			if strings.HasPrefix(path, "blaiseboard") && (!mayImport(from, to) || isTestKit(to)) {
				t.Errorf("%s may not import %s, which is not in a lower layer", from, to)
			}
		}
	}
}

func TestTheLayersRefuseUpwardAndSidewaysImports(t *testing.T) {
	allowed := []bool{
		mayImport("feed/internal/link", "internal/operator/policy"),
		mayImport("internal/runner/store", "internal/runner/plug"),
		!mayImport("internal/operator/desk", "feed"),
		!mayImport("internal/client", "internal/history/eventlog"),
		!mayImport("cmd/blaiseboard", "internal/testkit"),
	}
	if i := slices.Index(allowed, false); i >= 0 {
		t.Errorf("case %d is judged wrongly", i)
	}
}
