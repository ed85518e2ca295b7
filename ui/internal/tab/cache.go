package tab

// cacheSize is a few screens of items.
const cacheSize = 512

// Cache keeps what was slow to lay out. The zero value is ready.
type Cache[K comparable, V any] struct {
	edition int
	values  map[K]V
}

// Get returns the value of a key, which it makes if need be. Nothing is kept from another edition of the subject.
func (c *Cache[K, V]) Get(s *Subject, key K, build func() V) V {
	if c.values == nil || c.edition != s.Edition || len(c.values) > cacheSize {
		c.edition, c.values = s.Edition, map[K]V{}
	}
	value, known := c.values[key]
	if !known {
		value = build()
		c.values[key] = value
	}
	return value
}
