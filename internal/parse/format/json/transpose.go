package json

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
)

// transposer writes a valid frame out as it is read: as an object whose rowsKey
// has a list of names and then a list for each row, on the line of the row's number.
type transposer struct {
	*frame
	// sources give each row's cells, or else the whole row.
	sources []cursor
	split   bool
	// labelled says that rows start with their label. A split frame's is its first source.
	labelled bool
	left     int
	started  bool
	out      bytes.Buffer
}

// cursor is at the bracket or comma before a series' next value.
type cursor struct{ at int }

func (c *cursor) next(p *parser, keyed bool) (label, value []byte) {
	start := skipSpace(p.data, c.at+1)
	if keyed {
		label, start, _ = p.keyName(c.at, p.data[c.at])
	}
	end := p.skip(start, 2)
	c.at = skipSpace(p.data, end)
	return label, p.data[start:end]
}

// newTransposer keeps an index that says more than the order of the rows, or that the feed has a column for.
func newTransposer(f *frame, feed feedColumns) *transposer {
	t := &transposer{frame: f, split: f.isSplit()}
	names := f.names()
	label := indexKey
	if slices.Contains(names, label) {
		label = "_" + label
	}
	_, inFeed := feed[label]
	t.out.WriteByte('{')
	if t.split {
		t.startSplit(inFeed)
	} else {
		t.startColumns(inFeed)
	}
	if t.labelled {
		names = slices.Insert(names, 0, label)
	}
	t.writeString(rowsKey)
	t.out.WriteString(":[[")
	for i, name := range names {
		t.writeComma(i > 0)
		t.writeString(name)
	}
	t.out.WriteByte(']')
	return t
}

func (t *transposer) startColumns(wantsIndex bool) {
	first := t.members[0]
	t.left = first.count
	t.labelled = first.opener == '{' && (!first.counted || wantsIndex)
	for _, s := range t.members {
		t.sources = append(t.sources, cursor{s.start})
	}
}

// startSplit passes on the keys that are no part of the frame, as those of a wrapper.
func (t *transposer) startSplit(wantsIndex bool) {
	names, rows, index := t.member(namesKey), t.member(rowsKey), t.index()
	t.left = rows.count
	t.labelled = index != nil && (!index.counted || wantsIndex)
	if t.labelled {
		t.sources = append(t.sources, cursor{index.start})
	}
	t.sources = append(t.sources, cursor{rows.start})
	for i := range t.members {
		if s := &t.members[i]; s != names && s != rows && s != index {
			t.writeString(s.name)
			t.out.WriteByte(':')
			t.writeValue(t.data[s.start:s.end])
			t.out.WriteByte(',')
		}
	}
}

// Read implements io.Reader.
func (t *transposer) Read(into []byte) (int, error) {
	for t.left >= 0 && t.out.Len() < len(into) {
		switch {
		case t.left == 0:
			t.out.WriteString("]}")
		case t.split:
			t.writeSplitRow()
		default:
			t.writeColumnsRow()
		}
		t.left--
	}
	if t.out.Len() == 0 {
		return 0, io.EOF
	}
	return t.out.Read(into)
}

// startRow leaves the first row on the line of the names.
func (t *transposer) startRow() {
	t.out.WriteByte(',')
	if t.started {
		t.out.WriteByte('\n')
	}
	t.started = true
}

func (t *transposer) writeColumnsRow() {
	t.startRow()
	t.out.WriteByte('[')
	for i := range t.sources {
		label, value := t.sources[i].next(t.parser, t.members[i].opener == '{')
		if i == 0 && t.labelled {
			t.writeLabel(label)
		}
		t.writeComma(i > 0 || t.labelled)
		t.writeValue(value)
	}
	t.out.WriteByte(']')
}

func (t *transposer) writeSplitRow() {
	t.startRow()
	_, row := t.sources[len(t.sources)-1].next(t.parser, false)
	if t.labelled {
		_, label := t.sources[0].next(t.parser, false)
		if row[0] == '[' {
			row = bytes.TrimSpace(row[1:])
			t.out.WriteByte('[')
			t.writeValue(label)
			t.writeComma(row[0] != ']')
		}
	}
	t.writeValue(row)
}

func (t *transposer) writeLabel(label []byte) {
	if t.members[0].ordinal && isInteger(label) {
		t.out.Write(label)
	} else {
		t.writeString(string(label))
	}
}

// writeValue keeps a value on one line. Valid JSON has line ends only between its tokens.
func (t *transposer) writeValue(value []byte) {
	for line := range bytes.Lines(value) {
		t.out.Write(bytes.TrimRight(line, "\r\n"))
	}
}

func (t *transposer) writeString(text string) {
	quoted, _ := json.Marshal(text) // a string always encodes
	t.out.Write(quoted)
}

func (t *transposer) writeComma(needed bool) {
	if needed {
		t.out.WriteByte(',')
	}
}
