package cells

import "strconv"

// Line is a record that a format has split, but not made a row.
type Line struct {
	Number int64
	Text   string
	// Fields are trimmed, and no more than the table's columns.
	Fields []string
}

type lineNumbers []Line

func (l lineNumbers) Line(row int) int64 { return l[row].Number }

func (lineNumbers) Release() {}

// BlockOf makes rows of some lines, under the columns of another block.
func BlockOf(columns []Member, lines []Line, issues []Issue) *Block {
	block := &Block{Rows: len(lines), Issues: issues, Last: true, Memory: lineNumbers(lines)}
	for i, member := range columns {
		var b Builder
		b.Reset()
		for _, line := range lines {
			if i < len(line.Fields) {
				b.writeField(line.Fields[i], member.Typed)
			}
			b.End()
		}
		member.Column = b.Column(Syntax{Quote: '"', Typed: member.Typed})
		block.Columns = append(block.Columns, member)
	}
	return block
}

// writeField leaves a number bare where quotes would make it text.
func (b *Builder) writeField(field string, typed bool) {
	_, err := strconv.ParseFloat(field, 64)
	if field == "" || typed && err == nil {
		b.Write([]byte(field))
	} else {
		b.WriteQuoted([]byte(field))
	}
}
