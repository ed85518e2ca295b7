package shellparse

import (
	"slices"
	"strings"
)

// valueOptions is the options of one program that take a value.
type valueOptions struct {
	letters string
	names   []string
}

var netcatOptions = valueOptions{letters: "eGgIiMmOoPpqsTVWwX"}

// optionsWithValue leaves out the options whose value is a host, such as curl's -x, so that it is read like an operand.
var optionsWithValue = map[string]valueOptions{
	"curl": {"AbCcDdEeFHKmoPQrTtUuwXYyz", strings.Fields(`output header upload-file form request user
		data data-ascii data-binary data-raw data-urlencode`)},
	"wget":   {"AaBDeIilOoPQRTtUwX", strings.Fields("output-document output-file input-file header post-data post-file user")},
	"ssh":    {letters: "BbcDEeFIiJLlmOoPpQRSWw"},
	"sftp":   {letters: "BbcDFiJloPRSsX"},
	"nc":     netcatOptions,
	"netcat": netcatOptions,
	"ncat":   {"cdeGgimopswx", []string{"output"}},
	"telnet": {letters: "beklnSX"},
	"ping":   {letters: "cFIilMmpQSsTtWw"},
	"dig":    {letters: "bcfkpty"},
	"ftp":    {letters: "NoPqrsTx"},

	"git":    {"Cc", []string{"git-dir", "work-tree", "namespace"}},
	"python": {letters: "WX"}, "python3": {letters: "WX"},

	"sudo":    {"CDgpRrTtUu", []string{"user", "group"}},
	"doas":    {letters: "aCu"},
	"env":     {"Cu", []string{"chdir", "unset"}},
	"exec":    {letters: "a"},
	"nice":    {letters: "n"},
	"time":    {letters: "fo"},
	"timeout": {"ks", []string{"signal"}},
	"watch":   {letters: "n"},
	"xargs":   {letters: "adEILnPs"},
}

// takesNextWord reports whether a word is an option whose value is the word after it.
func takesNextWord(program, word string) bool {
	options := optionsWithValue[program]
	if name, isLong := strings.CutPrefix(word, "--"); isLong {
		return slices.Contains(options.names, name)
	}
	// In a run of letters, whatever follows the first that takes a value is that value.
	return isOption(word) && strings.IndexAny(word, options.letters) == len(word)-1
}
