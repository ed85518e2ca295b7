package rules

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"blaiseboard/internal/text/safetext"

	"mvdan.cc/sh/v3/syntax"
)

// parsers are used again, since making one costs more than parsing most commands.
var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangBash), syntax.KeepComments(true)) }}

// parseShell returns nil for a command that is too long, or does not parse.
func parseShell(command string) *syntax.File {
	if len(command) > maxText {
		return nil
	}
	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	parsers.Put(parser)
	return file
}

// simpleCommand returns the words of one command that the shell would run just as they stand.
func simpleCommand(command string) ([]string, bool) { return plainWords(parseShell(command)) }

func plainWords(file *syntax.File) ([]string, bool) {
	if file == nil || len(file.Stmts) != 1 || len(file.Last) > 0 {
		return nil, false
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns)+len(stmt.Redirs)+len(stmt.Comments) > 0 || stmt.Negated || stmt.Background || stmt.Coprocess {
		return nil, false
	}
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		if words[i], ok = literal(arg); !ok {
			return nil, false
		}
	}
	return words, true
}

// literal returns a word's text, and whether the shell would leave it unexpanded.
func literal(word *syntax.Word) (string, bool) {
	var text strings.Builder
	exact := true
	for i, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			// A tilde expands only at the start of a word or a value, so HEAD~1 is exact.
			tilde := i == 0 && strings.HasPrefix(p.Value, "~") || strings.Contains(p.Value, "=~") || strings.Contains(p.Value, ":~")
			exact = exact && !tilde && !strings.ContainsAny(p.Value, `*?[{\`)
			text.WriteString(strings.ReplaceAll(p.Value, `\`, ""))
		case *syntax.SglQuoted:
			exact = exact && !p.Dollar
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			for _, inner := range p.Parts {
				lit, ok := inner.(*syntax.Lit)
				exact = exact && ok && !p.Dollar && !strings.Contains(lit.Value, `\`)
				if ok {
					text.WriteString(lit.Value)
				}
			}
		default:
			exact = false
		}
	}
	return text.String(), exact
}

// maxWrapping bounds how many commands within commands are looked through.
const maxWrapping = 3

var (
	// interpreters run the text that they are given as shell code.
	interpreters = strings.Fields("sh bash dash zsh eval")
	// wrappers run a command that is given among their arguments, as words or as one text.
	wrappers = append(strings.Fields("sudo doas env command exec nohup nice time timeout xargs watch find busybox"), interpreters...)
)

// commandLine is a call's command, parsed once for all the rules.
type commandLine struct {
	text string
	// within is the field of the input that holds the command, or "" for its own.
	within string
	// plain holds the words if the line is one plain command, and is otherwise nil.
	plain []string
	// runs holds the words of each command that the line is seen to run.
	runs [][]string
	// given holds the arguments of those commands, and the files of their redirections.
	given []string
	// tokens holds every word of the text, even those in quotes or given to another program.
	tokens []string
	// uncertain is set where the text does not tell all that will run, as with a variable.
	uncertain bool
}

func readCommandLine(text string) commandLine {
	if len(text) > maxText {
		return commandLine{uncertain: true}
	}
	line, script := commandLine{text: text, tokens: tokensOf(text)}, parseShell(text)
	if safetext.Line(text) == text {
		line.plain, _ = plainWords(script)
	}
	line.addScript(script, maxWrapping)
	return line
}

func (l *commandLine) addScript(script *syntax.File, depth int) {
	if script == nil || depth < 0 {
		l.uncertain = true
		return
	}
	for node := range syntax.Preorder(script) {
		if redirect, redirects := node.(*syntax.Redirect); redirects && redirect.Word != nil {
			target, _ := literal(redirect.Word)
			l.given = append(l.given, target)
		}
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			continue
		}
		words := make([]string, len(call.Args))
		for i, arg := range call.Args {
			var exact bool
			words[i], exact = literal(arg)
			l.uncertain = l.uncertain || !exact
		}
		l.addCommand(words, depth)
	}
}

func (l *commandLine) addCommand(words []string, depth int) {
	words = append(words, impliedFlags(words)...)
	l.runs, l.given = append(l.runs, words), append(l.given, words[1:]...)
	if !slices.Contains(wrappers, path.Base(words[0])) {
		return
	}
	// Which argument starts the inner command depends on the wrapper's flags, so each is tried.
	interpreted := false
	for i, word := range words {
		if i > 0 {
			l.runs = append(l.runs, words[i:])
		}
		if interpreted || strings.ContainsAny(word, " \t\n;|&") {
			l.addScript(parseShell(word), depth-1)
		}
		interpreted = interpreted || slices.Contains(interpreters, path.Base(word))
		// xargs adds arguments that are not in the text.
		l.uncertain = l.uncertain || path.Base(word) == "xargs"
	}
}

// impliedFlags returns the flags that a push has in effect, where a sign before a branch stands for them.
func impliedFlags(words []string) (flags []string) {
	if !slices.Contains(words, "push") || !slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == "git" }) {
		return nil
	}
	for sign, same := range map[string][]string{"+": {"--force", "-f"}, ":": {"--delete", "-d"}} {
		if slices.ContainsFunc(words, func(word string) bool { return len(word) > 1 && strings.HasPrefix(word, sign) }) {
			flags = append(flags, same...)
		}
	}
	return flags
}

// arguments returns the words that may name a file, also after an option's = sign.
func (l *commandLine) arguments() (words []string) {
	for _, word := range l.given {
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
