package infer

import (
	"bytes"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/schema"
)

// Parquet and DuckDB refuse a struct with no fields. So a column that has had
// only {} is undecided text, until an object with keys makes it a struct.

// lacksKeys reports whether a column's objects are all empty.
func lacksKeys(src *cells.Column) bool {
	if src.Nested.Kind != schema.Struct || len(src.Nested.Members) > 0 {
		return false
	}
	// The members of a late column are left out at first, so its cells must tell.
	for row := range src.Len {
		if hasKeys(src.Raw(row)) {
			return false
		}
	}
	return true
}

func isObject(raw []byte) bool { return len(raw) > 0 && raw[0] == '{' }

func hasKeys(raw []byte) bool { return isObject(raw) && bytes.TrimSpace(raw[1:])[0] != '}' }

// firstTelling finds the first cell that is neither null nor {}, or returns src.Len.
func firstTelling(src *cells.Column) int {
	for row := range src.Len {
		if raw := src.Raw(row); hasKeys(raw) || len(raw) > 0 && !isObject(raw) {
			return row
		}
	}
	return src.Len
}

// inferKeyless infers a column whose objects are all empty. Among other values, {} is a word like any other.
func (c *Column) inferKeyless(cells sample) {
	s := survey{sample: cells, rules: c.rules}
	c.keyless = firstTelling(cells.Column) == cells.Len
	c.blank = c.keyless
	if !c.keyless {
		c.evidence = s.run()
	}
	c.draftUndeclared(&s)
}

// awaitsKeys reports whether neither the file nor its feed has had a value for the column but {}.
func (c *Column) awaitsKeys() bool {
	if !c.keyless || !c.Undecided() {
		return false
	}
	d := c.Decision()
	return d.Possible == nil && !d.Unsurveyed
}

// watchForKeys lets the first value other than {} decide the column: a struct if it is an object, and else text.
func (c *Column) watchForKeys(src *cells.Column) {
	row := firstTelling(src)
	if row == src.Len {
		return
	}
	d := c.Decision()
	d.Open = false
	if !hasKeys(src.Raw(row)) {
		c.Revise(d)
		return
	}
	_, state := c.Values()
	held := bytes.Clone(state)
	d.Type = schema.Type{Kind: schema.Struct}
	c.decide(column.Decision{Field: d.Field})
	c.ensureMember(src.Nested.Members, row, row+1)
	c.AppendNulls(len(held))
	_, state = c.Values()
	copy(state, held) // each {} is a struct whose members are null
}

// ensureMember gives a late struct its first key as an undecided member, if no key has a value in the rows that made it.
func (c *Column) ensureMember(source []cells.Member, from, to int) {
	for i := range source {
		if rows := source[i].Slice(from, to); firstValue(&rows) < rows.Len {
			return
		}
	}
	name := new(schema.Namer).Next(source[0].Name)
	c.members = []*Column{known(schema.Field{Name: name, Open: true}, c.rules)}
	c.bind()
}
