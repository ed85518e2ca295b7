package rules

import (
	"slices"
	"strings"
	"unicode"
)

// maxJoined is the most letters of a rule's flag that are taken for joined short flags, as in
// -rf. More are likelier one word, as in -delete.
const maxJoined = 4

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func isLongFlag(word string) bool { return strings.HasPrefix(word, "--") }

func mayTakeValue(word string) bool {
	return isFlag(word) && word != "--" && !strings.Contains(word, "=")
}

// shortLetters returns the letters and digits that a word with one dash starts with: "4f" for -4f.
func shortLetters(word string) string {
	if !isFlag(word) {
		return ""
	}
	end := strings.IndexFunc(word[1:], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if end < 0 {
		return word[1:]
	}
	return word[1 : 1+end]
}

// hasFlag reports whether a rule's flag is anywhere among the arguments.
func hasFlag(args []string, flag string) bool {
	name, value, hasValue := strings.Cut(flag, "=")
	var joined strings.Builder
	for i, arg := range args {
		argName, argValue, argHasValue := strings.Cut(arg, "=")
		if !argHasValue && i+1 < len(args) {
			argValue = args[i+1]
		}
		if argName == name && (!hasValue || argValue == value) {
			return true
		}
		joined.WriteString(shortLetters(arg))
	}
	letters := shortLetters(flag)
	return letters == flag[1:] && len(letters) <= maxJoined && containsEach(joined.String(), letters)
}

// mightHaveFlag allows for the other spellings that programs often take: an abbreviation,
// a longer variant, one dash for two, other letter case, and -f for --force or the reverse.
func mightHaveFlag(tokens []string, flag string) bool {
	name := flagName(flag)
	var short, initials strings.Builder
	for _, token := range tokens {
		other := flagName(token)
		if name == "" || other == "" {
			continue
		}
		if len(other) > 1 && (strings.HasPrefix(name, other) || strings.HasPrefix(other, name)) {
			return true
		}
		short.WriteString(strings.ToLower(shortLetters(token)))
		initials.WriteString(other[:1])
	}
	if isLongFlag(flag) {
		return name != "" && strings.Contains(short.String(), name[:1])
	}
	return containsEach(short.String()+initials.String(), name)
}

// flagName returns a flag in lower case without its dashes, and "" for any other word.
func flagName(word string) string {
	if !isFlag(word) {
		return ""
	}
	return strings.ToLower(strings.TrimLeft(word, "-"))
}

func containsEach(text, letters string) bool {
	return !slices.ContainsFunc([]rune(letters), func(letter rune) bool { return !strings.ContainsRune(text, letter) })
}
