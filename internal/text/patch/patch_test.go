package patch

import (
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"blaiseboard/internal/testkit"
)

func TestBothFormats(t *testing.T) {
	for text, want := range map[string][]Change{
		"*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ func f\n x\n-y\n+z\n@@\n-1\n*** Delete File: c\n*** End Patch\n": {
			{Path: "a", MoveTo: "b", Heading: "func f", Before: "x\ny\n", After: "x\nz\n"}, {Path: "a", Before: "1\n"}, {Kind: Delete, Path: "c"},
		},
		"diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1 @@\n--- x\n y\n--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+new\n\\ No newline at end of file\n": {
			{Path: "a", Before: "-- x\ny\n", After: "y\n"}, {Kind: Add, Path: "n", After: "new"},
		},
		"--- a\n+++ a\n@@ -1 +1 @@\n-x\n+y\nrm -rf z\n":              nil,
		"old mode 100644\nnew mode 100755\n--- a\n+++ a\n":           nil,
		"--- a\n+++ a\n@@ -1,5 +1 @@\n-x\n":                          nil,
		"*** Begin Patch\n*** Add File: a\n+x\nprose\n*** End Patch": nil,
		"prose": nil,
	} {
		testkit.Equal(t, Parse(text), want)
	}
}

func FuzzALibrarysDiffGivesItsTextsBack(f *testing.F) {
	f.Add("a\n-- b\nc", "a\r\n\n\\ c\n")
	f.Add("--- a\n+++ a\n@@ -1 +1 @@\n", "*** Begin Patch\n*** Add File: a\n+")
	f.Fuzz(func(t *testing.T, before, after string) {
		Parse(before)
		const wholeFile = 1 << 20
		diff, err := udiff.ToUnified("f", "f", before, udiff.Lines(before, after), wholeFile)
		if err == nil && before != after {
			testkit.Equal(t, Parse(diff), []Change{{Path: "f", Before: before, After: after}})
		}
	})
}
