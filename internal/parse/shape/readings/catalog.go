package readings

import (
	"arrowfeed/internal/parse/cells"
)

const mostRemembered = 1 << 16

// catalog finds the variables of the long layout by the names that rows give.
type catalog struct {
	written interner
	// entries has the variables that each written name stands for: none, if the settings list others.
	entries  [][]variable
	unlisted []string
}

// lookUp returns a name's variables. A row with no name, or one that is damaged, is never left out.
func (c *catalog) lookUp(m *mapping, in *cells.Block, name []byte, damaged bool) []variable {
	if len(c.entries) == mostRemembered {
		c.written = interner{}
		c.entries = nil
	}
	id := int(c.written.id(name))
	if id == len(c.entries) {
		c.entries = append(c.entries, c.meet(m, in, name))
	}
	if damaged && c.entries[id] == nil {
		return []variable{m.unlistedVariable(in, name)}
	}
	return c.entries[id]
}

// meet returns the variables of a name that is not remembered, and notes one that has none.
func (c *catalog) meet(m *mapping, in *cells.Block, name []byte) (found []variable) {
	if m.Variables == nil || len(name) == 0 {
		return []variable{m.unlistedVariable(in, name)}
	}
	for _, v := range m.variables {
		if v.source == string(name) {
			found = append(found, v)
		}
	}
	if found == nil && len(c.unlisted) < mostRemembered {
		c.unlisted = append(c.unlisted, string(name))
	}
	return found
}
