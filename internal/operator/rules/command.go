package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"blaiseboard/internal/text/shellparse"
)

// commandPattern is a rule's command.
type commandPattern struct {
	words []string
	// more is set where any further words may follow.
	more bool

	// A deny matches on these: the program's name, the words that are flags, and the others.
	program         string
	flags, operands []string
	// tokens holds the words after the program, split as a command line's tokens are.
	tokens []string
}

func parseCommandPattern(text string) (commandPattern, error) {
	fixed, more := strings.CutSuffix(strings.TrimSpace(text), " *")
	words, plain := simpleCommand(fixed)
	if !plain {
		return commandPattern{}, fmt.Errorf("the command %q is not one plain command: it may end in *, but has no chain, pipe, redirection, variable or glob", text)
	}
	p := commandPattern{words: words, more: more, program: path.Base(words[0]), tokens: tokensOf(strings.Join(words[1:], " "))}
	for _, word := range words[1:] {
		if isFlag(word) {
			p.flags = append(p.flags, word)
		} else {
			p.operands = append(p.operands, word)
		}
	}
	return p, nil
}

// allows is strict: the line is one plain command, and starts with exactly the pattern's words.
// A star covers no argument that is known to delete, write or run something else.
func (p *commandPattern) allows(line commandLine) bool {
	n := len(p.words)
	if len(line.Plain) < n || !slices.Equal(line.Plain[:n], p.words) {
		return false
	}
	return len(line.Plain) == n || p.more && !shellparse.HasEffectAfter(line.Plain, n)
}

// denies looks at every command of the line, so that hiding one in a chain does not get round it.
func (p *commandPattern) denies(line commandLine) certainty {
	for _, words := range line.Runs {
		if path.Base(words[0]) == p.program && p.hasFlags(words[1:]) && p.hasOperands(words[1:]) {
			return applies
		}
	}
	if line.Uncertain || p.resembles(line.tokens) {
		return mightApply
	}
	return doesNotApply
}

func (p *commandPattern) hasFlags(args []string) bool {
	for _, flag := range p.flags {
		if !hasFlag(args, flag) {
			return false
		}
	}
	return true
}

// hasOperands reports whether the pattern's operands come in order, with only flags and their
// values between them. Only the program knows which flags take a value, so both readings count.
func (p *commandPattern) hasOperands(args []string) bool {
	// matched[n] is set if some reading of the arguments so far has met the first n operands.
	all := len(p.operands)
	matched := make([]bool, all+1)
	matched[0] = true
	for i, arg := range args {
		if isFlag(arg) {
			continue
		}
		mayBeValue := i > 0 && mayTakeValue(args[i-1])
		for n := all; n >= 0; n-- {
			skips := matched[n] && (mayBeValue || n == all && p.more)
			meets := n > 0 && matched[n-1] && arg == p.operands[n-1]
			matched[n] = skips || meets
		}
	}
	return matched[all]
}

// resembles reports whether the program and something like each other word are among
// the tokens, in any order. Another program may run them, as ssh does.
func (p *commandPattern) resembles(tokens []string) bool {
	isProgram := func(token string) bool { return strings.EqualFold(path.Base(token), p.program) }
	if !slices.ContainsFunc(tokens, isProgram) {
		return false
	}
	for _, want := range p.tokens {
		isOperand := func(token string) bool {
			// A value may be joined to its flag, as in -nprod.
			return strings.EqualFold(path.Clean(token), path.Clean(want)) || isFlag(token) && strings.HasSuffix(token, want)
		}
		if !slices.ContainsFunc(tokens, isOperand) && (!isFlag(want) || !mightHaveFlag(tokens, want)) {
			return false
		}
	}
	return true
}
