// Package shellparse reads a shell command: as rows of one command each, as the programs
// that it runs, and as the hosts and files that it names. It runs nothing, and judges nothing.
package shellparse

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// maxBytes bounds what is parsed.
const maxBytes = 64 << 10

// Script is a command that parsed.
type Script struct {
	source string
	file   *syntax.File
}

// Parse reads a command as bash would.
func Parse(source string) (Script, error) {
	// The parser takes a carriage return for a blank, and bash for a letter. So "a\r#; b" runs b, which is no comment.
	if strings.Contains(source, "\r") {
		return Script{}, errors.New("it has a carriage return")
	}
	file, err := parse(source)
	return Script{source, file}, err
}

// parsers are used again, since making one costs more than parsing most commands.
var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.KeepComments(true)) }}

// parse gives no file with an error.
func parse(source string) (*syntax.File, error) {
	if len(source) > maxBytes {
		return nil, errors.New("it is longer than 64 KiB")
	}
	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(source), "")
	if err != nil {
		return nil, err
	}
	parsers.Put(parser)
	return file, nil
}

// Row is one command, or some text between commands. The rows' parts, joined, are the source.
type Row struct {
	// Number counts the commands from 1. It is 0 for a row that starts none.
	Number int
	// Depth is how many substitutions the row is inside.
	Depth   int
	HereDoc bool
	Parts   []Part
}

// Part is some of a row's text.
type Part struct {
	Role Role
	Text string
}

// cut is a place in the source where a row may begin.
type cut struct {
	at, depth              int
	command, hereDoc, ends bool
}

// Rows splits the script so that each command begins a row.
func (s Script) Rows() []Row {
	cuts, roles := s.joinShortRows(s.cuts()), s.roles()
	var rows []Row
	commands := 0
	for i, c := range cuts {
		row := Row{Depth: c.depth, HereDoc: c.hereDoc, Parts: s.parts(roles, c.at, s.endOf(cuts, i))}
		if c.command {
			commands++
			row.Number = commands
		}
		rows = append(rows, row)
	}
	return rows
}

func (s Script) endOf(cuts []cut, i int) int {
	if i+1 < len(cuts) {
		return cuts[i+1].at
	}
	return len(s.source)
}

// offset is a position in the source, and never inside a character.
func (s Script) offset(position syntax.Pos) int {
	at := min(int(position.Offset()), len(s.source))
	for at < len(s.source) && !utf8.RuneStart(s.source[at]) {
		at++
	}
	return at
}

func (s Script) cuts() []cut {
	cuts := []cut{{}}
	// inside holds, for each node that the walk is in, what a row there is like.
	inside := []cut{{}}
	var hereDocs []*syntax.Word
	syntax.Walk(s.file, func(node syntax.Node) bool {
		if node == nil {
			inside = inside[:len(inside)-1]
			return true
		}
		here := inside[len(inside)-1]
		add := func(at int, command, ends bool) {
			cuts = append(cuts, cut{at: at, depth: here.depth, hereDoc: here.hereDoc, command: command, ends: ends})
		}
		switch node := node.(type) {
		case *syntax.Stmt:
			add(s.withIndent(s.offset(node.Pos())), isSimple(node), false)
		case *syntax.CmdSubst:
			add(s.offset(node.Right), false, true)
			here = cut{depth: here.depth + 1}
		case *syntax.ProcSubst:
			add(s.offset(node.Rparen), false, true)
			here = cut{depth: here.depth + 1}
		case *syntax.Redirect:
			hereDocs = append(hereDocs, node.Hdoc)
		case *syntax.Word:
			if len(node.Parts) > 0 && slices.Contains(hereDocs[max(0, len(hereDocs)-1):], node) {
				add(s.afterLine(s.offset(node.End())), false, false)
				here.hereDoc = true
				add(s.offset(node.Pos()), false, false)
			}
		}
		inside = append(inside, here)
		return true
	})
	slices.SortStableFunc(cuts, func(a, b cut) int { return a.at - b.at })
	return cuts
}

// isSimple reports whether a statement is one command, and not made of others.
func isSimple(statement *syntax.Stmt) bool {
	switch statement.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		return true
	default:
		return false
	}
}

// withIndent moves back over a command's indent, where it is the first on its line.
func (s Script) withIndent(at int) int {
	before := strings.TrimRight(s.source[:at], " \t")
	if strings.HasSuffix(before, "\n") {
		return len(before)
	}
	return at
}

func (s Script) afterLine(at int) int {
	line, _, _ := strings.Cut(s.source[at:], "\n")
	return min(at+len(line)+1, len(s.source))
}

// joinShortRows keeps "if" with the command that it tests, and a closing bracket with the command that it closes.
func (s Script) joinShortRows(cuts []cut) []cut {
	joined := cuts[:1:1]
	for i := 1; i < len(cuts); i++ {
		c, last := cuts[i], &joined[len(joined)-1]
		text, lastText := s.source[c.at:s.endOf(cuts, i)], s.source[last.at:c.at]
		onlyLeadsIn := !last.command && !last.ends && !last.hereDoc && last.depth == c.depth && !strings.Contains(lastText, "\n")
		switch {
		case c.at == len(s.source), c.ends && strings.Trim(text, ")`\";&| \n") == "":
		case lastText == "":
			c.command = c.command || last.command
			*last = c
		case onlyLeadsIn && !c.hereDoc:
			last.command = c.command
		default:
			joined = append(joined, c)
		}
	}
	return joined
}

func (s Script) parts(roles []Role, from, to int) []Part {
	var parts []Part
	for from < to {
		end := from + 1
		for end < to && roles[end] == roles[from] {
			end++
		}
		parts = append(parts, Part{roles[from], s.source[from:end]})
		from = end
	}
	return parts
}
