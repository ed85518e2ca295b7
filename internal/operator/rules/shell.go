package rules

import (
	"strings"
	"unicode"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/internal/text/shellparse"
)

// commandLine is a call's command, read once for all the rules.
type commandLine struct {
	shellparse.Line
	text string
	// within is the field of the input that holds the command, or "" for its own.
	within string
	// tokens holds every word of the text, even those in quotes or given to another program.
	tokens []string
}

func readCommandLine(text string) commandLine {
	if len(text) > maxText {
		return commandLine{Line: shellparse.Line{Uncertain: true}}
	}
	line := commandLine{Line: shellparse.ReadLine(text), text: text, tokens: tokensOf(text)}
	if safetext.Line(text) != text {
		line.Plain = nil
	}
	return line
}

// simpleCommand returns the words of one command that the shell would run just as they stand.
func simpleCommand(command string) ([]string, bool) {
	words := shellparse.ReadLine(command).Plain
	return words, words != nil && len(command) <= maxText
}

// arguments returns the words that may name a file, also after an option's = sign.
func (l *commandLine) arguments() (words []string) {
	for _, word := range l.Given {
		words = append(words, word)
		if _, value, found := strings.Cut(word, "="); found {
			words = append(words, value)
		}
	}
	return words
}

var withoutQuoting = strings.NewReplacer(`'`, "", `"`, "", `\`, "")

// tokensOf splits text at everything that could separate two words, however they are quoted.
func tokensOf(text string) []string {
	return strings.FieldsFunc(withoutQuoting.Replace(text), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(";|&()<>`=!,[]", r)
	})
}
