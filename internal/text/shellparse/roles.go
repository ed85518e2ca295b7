package shellparse

import "mvdan.cc/sh/v3/syntax"

// Role is what a part of a command is to the shell.
type Role uint8

// The roles.
const (
	// Syntax is keywords, operators and the blanks between words.
	Syntax Role = iota
	Argument
	Program
	Quoted
	Variable
	// Substitution is the brackets of a command inside another.
	Substitution
	// Redirection is the operator and its file.
	Redirection
	Comment
)

// roles gives each byte of the source its role.
func (s Script) roles() []Role {
	roles := make([]Role, len(s.source))
	paint := func(from, to int, role Role) {
		for at := from; at < min(to, len(roles)); at++ {
			roles[at] = role
		}
	}
	// wordRoles holds the words that are no mere argument. inside holds the role of plain text in each node that the walk is in.
	wordRoles := map[*syntax.Word]Role{}
	inside := []Role{Argument}
	syntax.Walk(s.file, func(node syntax.Node) bool {
		if node == nil {
			inside = inside[:len(inside)-1]
			return true
		}
		role := inside[len(inside)-1]
		ends := func(opening int, role Role) {
			paint(s.offset(node.Pos()), s.offset(node.Pos())+opening, role)
			paint(max(0, s.offset(node.End())-1), s.offset(node.End()), role)
		}
		switch node := node.(type) {
		case *syntax.Stmt:
			role = Argument
		case *syntax.CallExpr:
			if len(node.Args) > 0 {
				wordRoles[node.Args[0]] = Program
			}
		case *syntax.Redirect:
			paint(s.offset(node.Pos()), s.offset(node.Word.Pos()), Redirection)
			wordRoles[node.Word], wordRoles[node.Hdoc] = Redirection, Quoted
		case *syntax.Word:
			if special, found := wordRoles[node]; found {
				role = special
			}
		case *syntax.Lit:
			paint(s.offset(node.Pos()), s.offset(node.End()), role)
		case *syntax.SglQuoted:
			paint(s.offset(node.Pos()), s.offset(node.End()), Quoted)
		case *syntax.DblQuoted:
			role = Quoted
			ends(1, Quoted)
		case *syntax.ParamExp:
			role = Variable
			ends(2, Variable)
		case *syntax.CmdSubst, *syntax.ProcSubst:
			ends(2, Substitution)
		case *syntax.Comment:
			paint(s.offset(node.Pos()), s.offset(node.End()), Comment)
		}
		inside = append(inside, role)
		return true
	})
	keepCharactersWhole(s.source, roles)
	return roles
}

// keepCharactersWhole gives all the bytes of a character the role of its first.
func keepCharactersWhole(source string, roles []Role) {
	for at := 1; at < len(source); at++ {
		if source[at]&0xC0 == 0x80 {
			roles[at] = roles[at-1]
		}
	}
}
