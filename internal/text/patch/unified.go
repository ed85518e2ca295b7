package patch

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

const noFile = "/dev/null"

var (
	hunkHeader = regexp.MustCompile(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
	// preamble matches the lines that only repeat a file's name. A change of mode is not among them, so it is never hidden.
	preamble = regexp.MustCompile(`^(Index: |={10}|diff --git |index [0-9a-f]+\.\.|(new|deleted) file mode 100644$|$)`)
)

// parseUnified goes by the counts in each hunk's header, since a removed line can itself start with "--".
func parseUnified(text string) []Change {
	var b builder
	var from string
	var oldLeft, newLeft int
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		switch {
		case oldLeft > 0 || newLeft > 0:
			ending := "\n"
			if i+1 < len(lines) && strings.HasPrefix(lines[i+1], `\ `) {
				ending = ""
				i++
			}
			if !b.addLine(line, ending) {
				return nil
			}
			if !strings.HasPrefix(line, "+") {
				oldLeft--
			}
			if !strings.HasPrefix(line, "-") {
				newLeft--
			}
		case strings.HasPrefix(line, "--- "):
			from = nameIn(line)
		case strings.HasPrefix(line, "+++ ") && from != "":
			b.startFile(changeBetween(from, nameIn(line)))
			from = ""
		case hunkHeader.MatchString(line) && b.file.Path != "":
			b.endHunk()
			counts := hunkHeader.FindStringSubmatch(line)
			oldLeft, _ = strconv.Atoi(cmp.Or(counts[1], "1"))
			newLeft, _ = strconv.Atoi(cmp.Or(counts[2], "1"))
		case !preamble.MatchString(line):
			return nil
		}
	}
	if oldLeft != 0 || newLeft != 0 || from != "" {
		return nil
	}
	b.startFile(Change{})
	return b.changes
}

// nameIn drops the time that may follow a name.
func nameIn(line string) string {
	name, _, _ := strings.Cut(line[len("--- "):], "\t")
	return name
}

func changeBetween(from, to string) Change {
	gitFrom, fromIsGit := strings.CutPrefix(from, "a/")
	gitTo, toIsGit := strings.CutPrefix(to, "b/")
	if (fromIsGit || from == noFile) && (toIsGit || to == noFile) {
		from, to = gitFrom, gitTo
	}
	switch {
	case from == noFile:
		return Change{Kind: Add, Path: to}
	case to == noFile:
		return Change{Kind: Delete, Path: from}
	case from != to:
		return Change{Path: from, MoveTo: to}
	}
	return Change{Path: from}
}
