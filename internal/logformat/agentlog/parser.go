package agentlog

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"blaiseboard/model"
)

// maxDepth leaves room for the event that a record is put inside.
const maxDepth = model.MaxDepth - 4

// Parser indexes one JSON object at a time. A reader asks a record for many nested
// fields that lie behind long texts, and gjson would pass over those texts again for each.
type Parser struct {
	data    []byte
	nodes   []node
	input   bytes.Buffer
	decoder jsontext.Decoder
}

// node is one value. Its members follow it, and after is the first node that is not among them.
type node struct {
	keyStart, keyEnd, start, end, after int32
}

// Parse reads an object. It refers to data, and does not copy it.
func (p *Parser) Parse(data []byte) (Value, error) {
	p.data, p.nodes, p.input = data, p.nodes[:0], *bytes.NewBuffer(data)
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if len(data) <= model.MaxEventBytes && p.decoder.PeekKind() == '{' && p.add(node{}) {
		if rest := data[p.nodes[0].end:]; len(bytes.Trim(rest, " \t\r\n")) == 0 {
			return Value{parser: p}, nil
		}
	}
	// The cause is worded as it is for an event.
	if _, err := model.Decode(data); err != nil && !errors.Is(err, model.ErrNoType) {
		return Value{}, err
	}
	return Value{}, fmt.Errorf("nested deeper than %d levels", maxDepth)
}

// add indexes the value that comes next. It reports false where that is broken, or too deep.
func (p *Parser) add(n node) (ok bool) {
	index, opener := len(p.nodes), p.decoder.PeekKind()
	if opener != '{' && opener != '[' {
		n.start, n.end, ok = p.read()
		n.after = int32(index + 1)
		p.nodes = append(p.nodes, n)
		return ok
	}
	if _, err := p.decoder.ReadToken(); err != nil || p.decoder.StackDepth() > maxDepth {
		return false
	}
	n.start = int32(p.decoder.InputOffset() - 1)
	p.nodes = append(p.nodes, n)
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		var member node
		if opener == '{' {
			start, end, named := p.read()
			if !named {
				return false
			}
			member.keyStart, member.keyEnd = start+1, end-1
		}
		if !p.add(member) {
			return false
		}
	}
	_, err := p.decoder.ReadToken()
	p.nodes[index].end, p.nodes[index].after = int32(p.decoder.InputOffset()), int32(len(p.nodes))
	return err == nil
}

// read passes a name or a plain value, and says where it lies.
func (p *Parser) read() (start, end int32, ok bool) {
	value, err := p.decoder.ReadValue()
	end = int32(p.decoder.InputOffset())
	return end - int32(len(value)), end, err == nil
}
