package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func parseShell(command string) (*syntax.File, bool) {
	if len(command) > maxText {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash), syntax.KeepComments(true)).Parse(strings.NewReader(command), "")
	return file, err == nil
}

// simpleCommand returns the words of one command that the shell would run just as they stand.
func simpleCommand(command string) ([]string, bool) {
	file, ok := parseShell(command)
	if !ok || len(file.Stmts) != 1 || len(file.Last) > 0 {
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

// literal returns a word's text, and whether the shell would leave it at that.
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

func commandPattern(pattern string) (commandRule, error) {
	fixed, more := strings.CutSuffix(strings.TrimSpace(pattern), " *")
	words, ok := simpleCommand(fixed)
	if !ok {
		return commandRule{}, fmt.Errorf("the command %q is not one plain command: it may end in *, but has no chain, pipe, redirection, variable or glob", pattern)
	}
	return commandRule{words, more}, nil
}

// commandRule is a rule's command: its words, and whether more may follow them.
type commandRule struct {
	words []string
	more  bool
}

func (c commandRule) fits(words []string) bool {
	return len(words) >= len(c.words) && slices.Equal(words[:len(c.words)], c.words) && (c.more || len(words) == len(c.words))
}

// allowsCommand is strict: the whole command is the pattern.
func allowsCommand(pattern, command string) bool {
	want, err := commandPattern(pattern)
	words, simple := simpleCommand(command)
	return err == nil && simple && want.fits(words)
}

// deniesCommand looks for its pattern anywhere, since hiding in a chain must not get round it.
func deniesCommand(pattern, command string) bool {
	want, err := commandPattern(pattern)
	if err != nil {
		return false
	}
	want.words[0] = path.Base(want.words[0])
	return want.foundIn(command, maxWrapping)
}

// maxWrapping bounds how many commands within commands a deny looks through.
const maxWrapping = 3

// wrappers run a command that is given among their arguments, as words or as one text.
var wrappers = strings.Fields("sudo doas env command exec eval nohup nice time timeout xargs watch find busybox sh bash dash zsh")

func (c commandRule) foundIn(command string, depth int) (found bool) {
	file, ok := parseShell(command)
	if !ok {
		return false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && !found && len(call.Args) > 0 {
			words := make([]string, len(call.Args))
			for i, arg := range call.Args {
				words[i], _ = literal(arg)
			}
			found = c.runBy(words, depth)
		}
		return !found
	})
	return found
}

func (c commandRule) runBy(words []string, depth int) bool {
	wrapped := depth > 0 && slices.Contains(wrappers, path.Base(words[0]))
	for i, word := range words {
		words[i] = path.Base(word)
		if c.fits(words[i:]) {
			return true
		}
		if !wrapped {
			return false
		}
		if strings.ContainsAny(word, " \t\n;|&") && c.foundIn(word, depth-1) {
			return true
		}
	}
	return false
}
