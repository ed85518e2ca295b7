package render

import (
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"

	"blaiseboard/ui/internal/text"
)

// inlines appends the text inside a node.
func (m *markdown) inlines(spans []text.Span, parent ast.Node, style text.Style) []text.Span {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		spans = m.inline(spans, node, style)
	}
	return spans
}

func (m *markdown) inline(spans []text.Span, node ast.Node, style text.Style) []text.Span {
	switch node := node.(type) {
	case *ast.Text:
		return append(spans, style.Span(m.words(node)))
	case *ast.String:
		return append(spans, style.Span(string(node.Value)))
	case *ast.CodeSpan:
		return m.inlines(spans, node, text.Literal)
	case *ast.Emphasis:
		if node.Level > 1 {
			return m.inlines(spans, node, style|text.Bold)
		}
		return m.inlines(spans, node, style|text.Italic)
	case *ast.Link:
		return append(spans, m.withAddress(m.inlines(nil, node, style|text.Underline), node.Destination, node.Title)...)
	case *ast.Image:
		label := slices.Concat([]text.Span{text.Dim.Span("image: ")}, m.inlines(nil, node, style))
		return append(spans, m.withAddress(label, node.Destination, node.Title)...)
	case *ast.AutoLink:
		return append(spans, (style | text.Underline).Span(string(node.Label(m.source))))
	case *ast.RawHTML:
		return append(spans, style.Span(string(node.Segments.Value(m.source))))
	default:
		return m.inlines(spans, node, style)
	}
}

// words keeps every line break, as an agent seldom means one as a space.
func (m *markdown) words(node *ast.Text) string {
	words := node.Value(m.source)
	if !node.IsRaw() {
		words = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(words)))
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		return string(words) + "\n"
	}
	return string(words)
}

// withAddress follows a link's words with where it leads, unless they say just that.
func (m *markdown) withAddress(label []text.Span, address, title []byte) []text.Span {
	m.addressesLeft -= len(address) + len(title)
	if m.addressesLeft < 0 {
		return label // The whole text will be shown as it was written.
	}
	if text.Join(label) != string(address) {
		label = append(label, text.Dim.Span(" <"+string(address)+">"))
	}
	if len(title) > 0 {
		label = append(label, text.Dim.Span(" “"+string(title)+"”"))
	}
	return label
}
