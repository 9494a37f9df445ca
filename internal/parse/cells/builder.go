package cells

import "slices"

// Builder makes a Column from cells that are not in a file as they stand.
type Builder struct {
	data   []byte
	bounds []uint32
}

// Reset empties the builder and keeps its memory.
func (b *Builder) Reset() {
	b.data = append(b.data[:0], make([]byte, Pad)...)
	b.bounds = append(b.bounds[:0], Pad-1)
}

// Write adds to the current cell.
func (b *Builder) Write(text []byte) { b.data = append(b.data, text...) }

// WriteQuoted writes the current cell in double quotes.
func (b *Builder) WriteQuoted(text []byte) { b.data = AppendQuoted(b.data, text, '"') }

// End finishes the current cell.
func (b *Builder) End() {
	b.bounds = append(b.bounds, uint32(len(b.data)))
	b.data = append(b.data, ',')
}

// Column returns the cells. Reset must come before any further Write.
func (b *Builder) Column(syntax Syntax) Column {
	b.data = append(b.data, make([]byte, Pad)...)
	return Column{Data: b.data, Bounds: b.bounds, Stride: 1, Len: len(b.bounds) - 1, Syntax: syntax}
}

// Join returns a column that has, for each row, the trimmed texts of some columns with a separator between them.
// A row whose parts are all empty is empty.
func (b *Builder) Join(parts []*Column, separator string) Column {
	const short = 16 // text up to this long is copied in one move
	var between [short]byte
	var scratch []byte
	copy(between[:], separator)
	b.Reset()
	data, bounds := b.data[:cap(b.data)], slices.Grow(b.bounds, parts[0].Len)[:1+parts[0].Len]
	at := Pad
	for row := range bounds[1:] {
		start, filled := at, 0
		for _, part := range parts {
			text := part.Raw(row)
			if len(text) > short || len(text) > 0 && (text[0] == part.Quote || text[0] <= ' ' || text[len(text)-1] <= ' ') || len(separator) > short || at+2*short >= len(data) {
				text, _ = part.Text(row, &scratch)
				text = Trim(text)
				data = slices.Grow(append(append(data[:at], text...), separator...), 4*short)
				data = data[:cap(data)]
			} else {
				*(*[short]byte)(data[at:]) = [short]byte(text[:short])
				*(*[short]byte)(data[at+len(text):]) = between
			}
			at, filled = at+len(text)+len(separator), filled+len(text)
		}
		if at -= len(separator); filled == 0 {
			at = start
		}
		bounds[row+1], data[at] = uint32(at), ','
		at++
	}
	b.data, b.bounds = data[:at], bounds
	return b.Column(Syntax{})
}
