package agentlog

import (
	"bytes"
	"errors"
	"fmt"

	"blaiseboard/model"
)

// maxDepth leaves room for the event that a record is put inside.
const maxDepth = model.MaxDepth - 4

// Parser indexes one JSON object at a time. A reader asks a record for many nested
// fields that lie behind long texts, and gjson would pass over those texts again for each.
type Parser struct {
	data    []byte
	nodes   []node
	deepest int
}

// node is one value. Its members follow it, and after is the first node that is not among them.
type node struct {
	keyStart, keyEnd, start, end, after int32
}

// Parse reads an object. It refers to data, and does not copy it.
func (p *Parser) Parse(data []byte) (Value, error) {
	// This checks the syntax and the limits, so the index can take both for granted.
	if _, err := model.Decode(data); err != nil && !errors.Is(err, model.ErrNoType) {
		return Value{}, err
	}
	p.data, p.nodes, p.deepest = data, p.nodes[:0], 0
	p.add(node{}, p.skipSeparators(0), 1)
	if p.deepest > maxDepth {
		return Value{}, fmt.Errorf("nested deeper than %d levels", maxDepth)
	}
	return Value{parser: p}, nil
}

// add indexes the value that starts at a position, and returns where it ends.
func (p *Parser) add(n node, at, depth int) int {
	index := len(p.nodes)
	n.start = int32(at)
	p.nodes = append(p.nodes, n)
	switch opener := p.data[at]; opener {
	case '"':
		at = p.endOfString(at)
	case '{', '[':
		p.deepest = max(p.deepest, depth)
		at = p.skipSeparators(at + 1)
		for p.data[at] != '}' && p.data[at] != ']' {
			var member node
			if opener == '{' {
				keyEnd := p.endOfString(at)
				member = node{keyStart: int32(at + 1), keyEnd: int32(keyEnd - 1)}
				at = p.skipSeparators(keyEnd)
			}
			at = p.skipSeparators(p.add(member, at, depth+1))
		}
		at++
	default:
		for c := p.data[at]; c > ' ' && c != ',' && c != '}' && c != ']'; c = p.data[at] {
			at++
		}
	}
	p.nodes[index].end, p.nodes[index].after = int32(at), int32(len(p.nodes))
	return at
}

func (p *Parser) skipSeparators(at int) int {
	for p.data[at] <= ' ' || p.data[at] == ',' || p.data[at] == ':' {
		at++
	}
	return at
}

func (p *Parser) endOfString(at int) int {
	for {
		at += 1 + bytes.IndexByte(p.data[at+1:], '"')
		backslashes := 0
		for p.data[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at + 1
		}
	}
}
