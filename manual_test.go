package blaiseboard

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
)

func pages(t *testing.T) []string {
	found, err := filepath.Glob("docs/*.md")
	testkit.Must(t, err)
	return append(found, "README.md")
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`)
	readme := testkit.Read(t, "README.md")
	for _, page := range pages(t) {
		if page != "README.md" && !strings.Contains(readme, "("+filepath.ToSlash(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, m := range link.FindAllStringSubmatch(testkit.Read(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			heading := regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(m[2], "-", ".") + `$`)
			if _, err := os.Stat(target); err != nil || m[2] != "" && !heading.MatchString(testkit.Read(t, target)) {
				t.Errorf("%s: nothing is at %s", page, m[0][1:])
			}
		}
	}
}

func TestEveryTestThatTheManualNamesExists(t *testing.T) {
	var source strings.Builder
	testkit.Must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "_test.go") {
			source.WriteString(testkit.Read(t, path))
		}
		return err
	}))
	for _, page := range pages(t) {
		for _, name := range regexp.MustCompile(`\bTest[A-Z]\w+`).FindAllString(testkit.Read(t, page), -1) {
			if !strings.Contains(source.String(), "func "+name+"(") {
				t.Errorf("%s: there is no %s", page, name)
			}
		}
	}
}
