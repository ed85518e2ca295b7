package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxCommand bounds what is parsed. A longer command goes to a person.
const maxCommand = 16 << 10

func parseShell(command string) (*syntax.File, bool) {
	if len(command) > maxCommand {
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
				if exact = exact && ok && !p.Dollar && !strings.Contains(lit.Value, `\`); ok {
					text.WriteString(lit.Value)
				}
			}
		default:
			exact = false
		}
	}
	return text.String(), exact
}

func commandPattern(pattern string) (words []string, more bool, err error) {
	fixed, more := strings.CutSuffix(strings.TrimSpace(pattern), " *")
	words, ok := simpleCommand(fixed)
	if !ok {
		return nil, false, fmt.Errorf("the command %q is not one plain command: it may end in *, but has no chain, pipe, redirection, variable or glob", pattern)
	}
	return words, more, nil
}

// matchCommand is strict for an allow: the whole command is the pattern. A deny
// looks for its pattern anywhere, since hiding in a chain must not get round it.
func matchCommand(pattern, command string, allow bool) bool {
	want, more, err := commandPattern(pattern)
	fits := func(words []string) bool {
		return len(words) >= len(want) && slices.Equal(words[:len(want)], want) && (more || len(words) == len(want))
	}
	if err != nil {
		return false
	}
	if allow {
		words, ok := simpleCommand(command)
		return ok && fits(words)
	}
	file, ok := parseShell(command)
	found := false
	if !ok {
		return false
	}
	want[0] = path.Base(want[0])
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			words := make([]string, len(call.Args))
			for i, arg := range call.Args {
				words[i], _ = literal(arg)
			}
			words[0] = path.Base(words[0])
			found = found || fits(words)
		}
		return !found
	})
	return found
}
