package json

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

const (
	wrapperColumn = "_wrapper"
	// wrapperBytes is the most JSON text that the column repeats on each row.
	wrapperBytes = 512
)

// wrapper holds the keys beside the path to the records. Those before the
// records make a struct column, whose cells are made once and shown on every row.
type wrapper struct {
	wanted bool
	kept   []sideKey
	size   int // of those kept
	left   []sideKey

	column   *cells.Member // once there is a row
	position int
}

// sideKey is a key beside the path, with the start of its value as JSON text.
type sideKey struct{ name, value string }

func newSideKey(name string, value []byte) sideKey {
	const mostIndented = 16 * wrapperBytes
	var compact bytes.Buffer
	if len(value) <= mostIndented && json.Compact(&compact, value) == nil {
		value = compact.Bytes()
	}
	return sideKey{name, string(value[:min(len(value), wrapperBytes)])}
}

func (k sideKey) member() []byte {
	name, _ := json.Marshal(k.name) // a string always encodes
	return slices.Concat(name, []byte(":"), []byte(k.value))
}

func namesOf(keys []sideKey) (names []string) {
	for _, k := range keys {
		names = append(names, k.name)
	}
	return names
}

// keep adds a key to the column, and reports whether there was room.
func (w *wrapper) keep(name string, value []byte) bool {
	if !w.wanted {
		return false
	}
	key := newSideKey(name, value)
	size := w.size + len(key.member())
	if size > wrapperBytes {
		return false
	}
	w.kept = append(w.kept, key)
	w.size = size
	return true
}

func (w *wrapper) leaveOut(name string, value []byte) {
	const mostListed = 100
	if len(w.left) < mostListed && !slices.ContainsFunc(w.left, func(k sideKey) bool { return k.name == name }) {
		w.left = append(w.left, newSideKey(name, value))
	}
}

// unkept lists the keys that are in no row.
func (w *wrapper) unkept() []sideKey {
	if w.column != nil {
		return w.left
	}
	return slices.Concat(w.kept, w.left)
}

// mostRows keeps the column from multiplying the size of a block of short records.
func (w *wrapper) mostRows(inSample bool) int {
	switch {
	case w.kept == nil:
		return math.MaxInt
	case inSample:
		return 4 * cells.SampleBytes / w.size
	}
	return 4 * cells.BlockBytes / w.size
}

// addColumn puts the column among a block's own. It is null unless the rows are those that it wraps.
func (w *wrapper) addColumn(out *cells.Block, wraps bool) {
	if w.column == nil && w.kept != nil && wraps && out.Rows > 0 {
		w.makeColumn(out.Columns)
	}
	if w.column == nil {
		return
	}
	shown := constant(wrapperColumn, []byte("null"))
	if wraps {
		shown = *w.column
	}
	out.Columns = slices.Insert(out.Columns, w.position, repeated(shown, out.Rows))
}

func (w *wrapper) makeColumn(others []cells.Member) {
	members := make([][]byte, len(w.kept))
	for i, key := range w.kept {
		members[i] = key.member()
	}
	object := slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
	w.column = new(constant(wrapperColumn, object))
	// Before a record's key of the same name, it is that key which gets a suffix.
	w.position = slices.IndexFunc(others, func(m cells.Member) bool { return m.Name == wrapperColumn })
	if w.position < 0 {
		w.position = len(others)
	}
}

// constant returns a column whose every cell is one valid value. A list stays JSON text, which needs nothing for each row.
func constant(name string, value []byte) cells.Member {
	p := probe(value, wrapperBytes)
	var nested *cells.Nested
	switch value[0] {
	case 'n':
		value = nil
	case '"':
		p.appendString(0)
		value = p.copies
	case '{':
		nested = &cells.Nested{Kind: schema.Struct}
		p.eachMember(0, func(name []byte, at int) int {
			end := p.skip(at, 0)
			nested.Members = append(nested.Members, constant(string(name), p.data[at:end]))
			return end
		})
	}
	pad := make([]byte, cells.Pad)
	return cells.Member{Name: name, Column: cells.Column{
		Data:   slices.Concat(pad, value, pad),
		Bounds: []uint32{cells.Pad - 1, uint32(cells.Pad + len(value))},
		Syntax: syntax,
		Nested: nested,
	}}
}

// repeated returns a copy of a constant with so many cells, since earlier blocks may still be in use.
func repeated(m cells.Member, rows int) cells.Member {
	m.Len = rows
	if m.Nested == nil {
		return m
	}
	members := make([]cells.Member, len(m.Nested.Members))
	for i, member := range m.Nested.Members {
		members[i] = repeated(member, rows)
	}
	m.Nested = &cells.Nested{Kind: schema.Struct, Members: members}
	return m
}
