package coursedir

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/sys/disk"
	"blaiseboard/internal/sys/textfile"
	"blaiseboard/internal/sys/yamlfile"
)

// Bookmarks reads the bookmarks as the file has them now.
func (c *Course) Bookmarks() ([]drill.Bookmark, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	draft, err := c.read()
	if err != nil {
		return nil, err
	}
	bookmarks := make([]drill.Bookmark, len(draft.entries))
	for i, e := range draft.entries {
		bookmarks[i] = e.Bookmark
	}
	return bookmarks, nil
}

// SaveBookmark adds a bookmark, or changes the one on its event.
func (c *Course) SaveBookmark(b drill.Bookmark) error {
	return c.change(b, func(list, item *yaml.Node) {
		if item == nil {
			item = &yaml.Node{Kind: yaml.MappingNode}
			list.Content = append(list.Content, item)
			set(item, "session", b.Session)
			set(item, "event", b.Event)
		}
		set(item, "note", b.Note)
		set(item, "label", string(b.Label.Verdict))
		set(item, "reason", b.Label.Reason)
		set(item, "kind", b.Label.Kind)
		set(item, "telling", b.Label.Telling)
	})
}

// RemoveBookmark removes the bookmark on an event.
func (c *Course) RemoveBookmark(b drill.Bookmark) error {
	return c.change(b, func(list, item *yaml.Node) {
		list.Content = slices.DeleteFunc(list.Content, func(other *yaml.Node) bool { return other == item })
	})
}

// draft is course.yml, ready to be changed. Its head and tail are the comments above and below, which YAML's writer might move or drop.
type draft struct {
	courseFile
	head, tail string
}

// read reads the file again, as its trainer may have edited it meanwhile.
func (c *Course) read() (d draft, err error) {
	data, err := yamlfile.Read(File(c.dir))
	if err != nil {
		return d, err
	}
	whole, mistakes := parse(data)
	if len(mistakes) > 0 {
		return d, errChanged
	}
	data, _ = textfile.Decode(data) // It has just been parsed.
	lines := slices.Collect(strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))))
	first, end := min(whole.root.Line, len(lines))-1, len(lines)
	for end > first && strings.ContainsAny(lines[end-1][:1], "#`\n") {
		end--
	}
	d.head, d.tail = strings.Join(lines[:first], ""), strings.Join(lines[end:], "")
	d.courseFile, mistakes = parse([]byte(strings.Join(lines[first:end], "")))
	entries, misplaced := c.place(d.entries)
	if len(mistakes)+len(misplaced) > 0 {
		return d, errChanged
	}
	d.entries = entries
	return d, nil
}

// change passes edit the list of bookmarks, and the item for b's event or nil.
func (c *Course) change(b drill.Bookmark, edit func(list, item *yaml.Node)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	d, err := c.read()
	if err != nil {
		return err
	}
	lesson, known := c.lessonOf[b.Session]
	if !known {
		return fmt.Errorf("the course has no session %s", b.Session)
	}
	position, _ := c.position(b.Session, c.Lessons[lesson].Log, b.Event)
	var item *yaml.Node
	if i := slices.IndexFunc(d.entries, func(e entry) bool { return e.Session == b.Session && e.Position == position }); i >= 0 {
		item = d.entries[i].node
	}
	edit(bookmarkList(d.root), item)
	return c.write(d)
}

// write refuses a file that would not open again.
func (c *Course) write(d draft) error {
	out := bytes.NewBufferString(d.head)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(d.root); err != nil {
		return err
	}
	if err := encoder.Close(); err != nil {
		return err
	}
	out.WriteString(d.tail)
	file, mistakes := parse(out.Bytes())
	_, misplaced := c.place(file.entries)
	if len(mistakes)+len(misplaced) > 0 {
		return fmt.Errorf("not saved: %w", c.located(append(mistakes, misplaced...)))
	}
	return disk.Replace(File(c.dir), out.Bytes())
}

func bookmarkList(root *yaml.Node) *yaml.Node {
	list := yamlfile.ValueOf(root, "bookmarks")
	if list == nil {
		list = &yaml.Node{}
		root.Content = append(root.Content, scalar("bookmarks"), list)
	}
	list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "", "", 0
	return list
}

func scalar(text string) *yaml.Node {
	node := &yaml.Node{}
	node.SetString(text)
	if strings.Contains(text, "\u00a0") {
		node.Style = yaml.DoubleQuotedStyle // Outside quotes, the reader takes a no-break space for a slip.
	}
	return node
}

// set gives a key a value, and keeps the comment beside it. An empty value removes the key.
func set(mapping *yaml.Node, key, value string) {
	old := yamlfile.ValueOf(mapping, key)
	i := slices.Index(mapping.Content, old)
	switch {
	case old == nil && value != "":
		mapping.Content = append(mapping.Content, scalar(key), scalar(value))
	case old == nil:
	case value == "":
		mapping.Content = slices.Delete(mapping.Content, i-1, i+1)
	case strings.TrimSpace(old.Value) != value:
		mapping.Content[i] = scalar(value)
		mapping.Content[i].LineComment = old.LineComment
	}
}
