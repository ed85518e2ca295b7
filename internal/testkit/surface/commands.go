package surface

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Commands lists a command and those under it, each with its aliases and every flag that it takes.
func Commands(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	lines := []string{path}
	for _, alias := range cmd.Aliases {
		lines = append(lines, path+" alias "+alias)
	}
	addFlag := func(flag *pflag.Flag) {
		// A flag that starts or stops taking a value changes how the words after it are read.
		value := " VALUE"
		if flag.NoOptDefVal != "" {
			value = ""
		}
		lines = append(lines, fmt.Sprintf("%s --%s%s", path, flag.Name, value))
		if flag.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s -%s for --%s", path, flag.Shorthand, flag.Name))
		}
	}
	cmd.LocalFlags().VisitAll(addFlag)
	cmd.InheritedFlags().VisitAll(addFlag)
	for _, sub := range cmd.Commands() {
		lines = append(lines, Commands(sub)...)
	}
	return lines
}

// Unknown is a word that is like no key or value of a config file.
const Unknown = "zzzzzzzzzzzzzzzz"

var offeredWords = regexp.MustCompile(`(?:: use|must be one of) ([\w:-]+(?:, [\w:-]+)*)(?:$|, not )`)

// ConfigWords lists the keys or values that a config file takes in some places. Each
// place comes with a file that has [Unknown] there, so the parser's refusal names them all.
func ConfigWords(tb testing.TB, parse func([]byte) error, fileByPlace map[string]string) []string {
	tb.Helper()
	var lines []string
	for place, file := range fileByPlace {
		err := parse([]byte(file))
		offered := offeredWords.FindStringSubmatch(fmt.Sprint(err))
		if offered == nil {
			tb.Fatalf("the refusal of %q lists no words: %v", file, err)
		}
		for word := range strings.SplitSeq(offered[1], ", ") {
			lines = append(lines, place+word)
		}
	}
	return lines
}
