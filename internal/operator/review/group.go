package review

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

// Group is calls that are alike.
type Group struct {
	// about is worked out once, since a group may be large.
	about string
	// Kind is what they have in common, such as "bash: git status".
	Kind string
	// Calls are the newest first.
	Calls []*Call
	// Inputs counts their different inputs.
	Inputs, Sessions, Failed, Denied int
}

// Groups groups similar calls, the rarest kind first.
func Groups(calls []Call) []Group {
	var groups []Group
	byKind := map[string]int{}
	for i := range calls {
		at, known := byKind[calls[i].kind]
		if !known {
			at, groups = len(groups), append(groups, Group{Kind: calls[i].kind})
			byKind[calls[i].kind] = at
		}
		groups[at].Calls = append(groups[at].Calls, &calls[i])
	}
	for i := range groups {
		groups[i].count()
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(len(a.Calls), len(b.Calls)) })
	return groups
}

func (g *Group) count() {
	inputs, sessions := map[uint64]bool{}, map[*model.Row]bool{}
	for _, c := range g.Calls {
		inputs[c.likeness], sessions[c.Row] = true, true
		switch c.Result {
		case Failed:
			g.Failed++
		case Denied:
			g.Denied++
		default:
		}
	}
	g.Inputs, g.Sessions = len(inputs), len(sessions)
	g.about = g.describe()
}

// Title is the kind, or the call itself where they are all the same.
func (g *Group) Title() string {
	if g.Inputs == 1 {
		return g.Calls[0].Gist()
	}
	return g.Kind + " …"
}

// About says how the calls went, and who decided them.
func (g *Group) About() string { return g.about }

func (g *Group) describe() string {
	about := "by " + g.deciders() + " · " + humanize.Count(g.Sessions, "session")
	if g.Inputs > 1 {
		about += " · " + humanize.Count(g.Inputs, "different input")
	}
	if g.Denied > 0 {
		about = strconv.Itoa(g.Denied) + " denied · " + about
	}
	if g.Failed > 0 {
		about = strconv.Itoa(g.Failed) + " failed · " + about
	}
	return about
}

func (g *Group) deciders() string {
	var all []string
	for _, c := range g.Calls {
		if !slices.Contains(all, string(c.By)) {
			all = append(all, string(c.By))
		}
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// MostCommon returns the newest of the calls with the input that comes most often.
func (g *Group) MostCommon() *Call {
	counts := map[uint64]int{}
	for _, c := range g.Calls {
		counts[c.likeness]++
	}
	return slices.MaxFunc(g.Calls, func(a, b *Call) int { return cmp.Compare(counts[a.likeness], counts[b.likeness]) })
}

const longestKind = 160

var (
	// separator is loose on purpose. Splitting inside quotes only makes a kind rarer, where missing a command would hide it.
	separator  = regexp.MustCompile("[;&|\n`]+|[$<>]\\(")
	hostPart   = regexp.MustCompile(`^\w+://([^/?#]+)`)
	subcommand = regexp.MustCompile(`^[a-z][a-z-]*$`)
	// withSubcommands are the programs whose second word says what they do. For others it is mostly a file's name.
	withSubcommands = strings.Fields("apt apt-get aws az brew bundle cargo docker gcloud gh git go helm kubectl make npm npx pip pnpm poetry sudo systemctl terraform uv xargs yarn")
)

// kindOf is the same for calls that are alike: the same programs, the same kind of file, or the same host.
func kindOf(call model.Call) string {
	input := gjson.Parse(call.Input)
	file := cmp.Or(input.Get("file_path").Str, input.Get("path").Str)
	address := hostPart.FindStringSubmatch(input.Get("url").Str)
	switch command := input.Get("command").Str; {
	case command != "":
		return call.Name() + ": " + programsIn(command)
	case address != nil:
		return call.Name() + ": " + address[1]
	case path.Ext(file) != "" && path.Ext(file) != path.Base(file):
		return call.Name() + ": *" + path.Ext(file)
	case file != "":
		return call.Name() + ": " + path.Base(file)
	}
	return call.Name()
}

func programsIn(command string) string {
	var programs []string
	seen := map[string]bool{}
	for _, part := range separator.Split(strings.ReplaceAll(command, "2>&1", ""), -1) {
		if program := programOf(strings.Fields(part)); program != "" && !seen[program] {
			seen[program], programs = true, append(programs, program)
		}
	}
	kind := strings.Join(programs, ", ")
	if len(kind) > longestKind {
		// The rest still tells one kind from another.
		return strings.ToValidUTF8(kind[:longestKind], "") + "… #" + strconv.FormatUint(model.KeyOf(kind)%1e6, 10)
	}
	return kind
}

func programOf(words []string) string {
	for len(words) > 1 && strings.Contains(words[0], "=") {
		words = words[1:] // A variable that is set for the command.
	}
	switch {
	case len(words) == 0:
		return ""
	case len(words) > 1 && slices.Contains(withSubcommands, words[0]) && subcommand.MatchString(words[1]):
		return words[0] + " " + words[1]
	}
	return words[0]
}
