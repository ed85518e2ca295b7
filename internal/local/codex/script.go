package codex

import (
	"regexp"
	"strings"
)

var (
	// The model can name any program as its shell, so one that is not the system's stays in sight.
	systemShell = regexp.MustCompile(`^/(?:usr/)?bin/(?:bash|zsh|sh) -l?c `)
	// wordPiece is a part of a word in which a shell expands nothing: in single quotes, in double quotes, or bare.
	wordPiece = regexp.MustCompile(`^(?:'([^']*)'|"((?:[^"\\$\x60]|\\["\\$\x60])*)"|([\w+./:@\]-]+))`)
	unescape  = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`")
)

// scriptOf undoes the quoting of "/bin/bash -lc SCRIPT", and returns any other line as it is.
// A shell's parser would not do, since it drops some characters, such as a carriage return.
func scriptOf(line string) string {
	word := line[len(systemShell.FindString(line)):]
	if word == line || word == "" {
		return line
	}
	var script strings.Builder
	for word != "" {
		piece := wordPiece.FindStringSubmatch(word)
		if piece == nil {
			return line
		}
		script.WriteString(piece[1] + unescape.Replace(piece[2]) + piece[3])
		word = word[len(piece[0]):]
	}
	return script.String()
}
