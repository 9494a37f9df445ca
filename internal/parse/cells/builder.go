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

// Bytes is how much memory the builder holds.
func (b *Builder) Bytes() int { return cap(b.data) + 4*cap(b.bounds) }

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
// A row whose parts are all empty is empty. Otherwise an empty part is a ?, so that a date alone is not taken for midnight.
func (b *Builder) Join(parts []*Column, separator string) Column {
	var scratch []byte
	b.Reset()
	for row := 0; row < parts[0].Len; row++ {
		if len(parts) == 2 && len(separator) == 1 {
			row = b.joinShort(parts[0], parts[1], separator[0], row)
		}
		if row < parts[0].Len {
			b.joinRow(parts, separator, row, &scratch)
		}
	}
	return b.Column(Syntax{})
}

func (b *Builder) joinRow(parts []*Column, separator string, row int, scratch *[]byte) {
	start := len(b.data)
	empty := 0
	for _, part := range parts {
		text, _ := part.Text(row, scratch)
		text = Trim(text)
		if len(text) == 0 {
			text = []byte("?")
			empty++
		}
		b.data = append(b.data, text...)
		b.data = append(b.data, separator...)
	}
	b.data = b.data[:len(b.data)-len(separator)]
	if empty == len(parts) {
		b.data = b.data[:start]
	}
	b.End()
}

// joinShort is Join for a date and a time that are bare and short. It returns the first row that is not.
func (b *Builder) joinShort(first, second *Column, separator byte, row int) int {
	const short = 16 // copied in one move
	data := slices.Grow(b.data, (first.Len-row)*(2*short+2))
	bounds := slices.Grow(b.bounds, first.Len-row)
	for ; row < first.Len; row++ {
		x, y := first.Raw(row), second.Raw(row)
		if uint(len(x)-1) >= short || uint(len(y)-1) >= short { // empty or long
			break
		}
		needsTrimming := min(x[0], y[0], x[len(x)-1], y[len(y)-1]) <= ' '
		if needsTrimming || x[0] == first.Quote || y[0] == second.Quote {
			break
		}
		at := len(data)
		end := len(data) + len(x) + 1 + len(y)
		room := data[at : at+2*short+2]
		*(*[short]byte)(room) = [short]byte(x[:short])
		*(*[short]byte)(room[len(x)+1:]) = [short]byte(y[:short])
		room[len(x)] = separator
		room[end-at] = ','
		data = data[:end+1]
		bounds = append(bounds, uint32(end))
	}
	b.data, b.bounds = data, bounds
	return row
}

// Repeated returns a column of so many cells that all hold one text, quoted. "" gives empty cells.
func Repeated(text string, rows int) Column {
	var b Builder
	b.Reset()
	if text != "" {
		b.WriteQuoted([]byte(text))
	}
	b.End()
	c := b.Column(Syntax{Quote: '"'})
	c.Stride, c.Len = 0, rows
	return c
}
