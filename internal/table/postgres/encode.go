package postgres

import (
	"encoding/binary"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
	"arrowfeed/internal/table"
)

// key names a row.
type key struct {
	table.Load
	row int64
}

// encoder writes rows in the binary format of COPY.
type encoder struct {
	record
	to     io.Writer
	buffer []byte
	fields uint16
	// tight says that a row could be too wide for a page.
	tight    bool
	unstored []unstoredValue
}

func newEncoder(r record, to io.Writer) *encoder {
	fields := len(r.attributes())
	return &encoder{record: r, to: to, buffer: []byte(copyHeader), fields: uint16(fields), tight: fields*widestValue > rowRoom}
}

// column is one array of a batch, ready to be written.
type column struct {
	values   arrow.Array
	hasNulls bool
	name     string
	// write is nil for a column that the table has no room for.
	write writer
	size  int
}

func (e *encoder) encode(batch arrow.Record, keyOf func(row int) key) error {
	columns := make([]column, len(e.Columns))
	for i, field := range e.Columns {
		values := batch.Column(i)
		columns[i] = column{values: values, hasNulls: values.NullN() > 0, name: field.Name}
		if e.Names[i] != "" {
			columns[i].write, columns[i].size = writerOf(values), fixedSize(field.Type)
		}
	}
	entries := batch.Column(len(columns)).(*array.String)
	for row := range int(batch.NumRows()) {
		e.appendKey(keyOf(row))
		e.appendValues(columns, row)
		e.appendRescued(entries.Value(row))
		if len(e.buffer) >= flushBytes {
			if err := e.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

const nullLength = 0xffffffff

var wire = binary.BigEndian

func (e *encoder) appendKey(k key) {
	b := wire.AppendUint16(e.buffer, e.fields)
	b = append(wire.AppendUint32(b, uint32(len(k.Source))), k.Source...)
	b = wire.AppendUint64(wire.AppendUint32(b, 8), uint64(k.Generation))
	e.buffer = wire.AppendUint64(wire.AppendUint32(b, 8), uint64(k.row))
}

func (e *encoder) appendValues(columns []column, row int) {
	e.unstored = e.unstored[:0]
	b, used := e.buffer, 0
	for i := range columns {
		c := &columns[i]
		isNull := c.hasNulls && c.values.IsNull(row)
		held := none
		if c.write != nil {
			b = wire.AppendUint32(b, nullLength)
			start := len(b)
			if !isNull {
				b, held = c.write(b, row)
			}
			if e.tight && held != none {
				used, held = makeRoom(used, c.size, len(b)-start, held)
			}
			if held == none {
				b = b[:start]
			} else {
				wire.PutUint32(b[start-4:], uint32(len(b)-start))
			}
		}
		if held != whole && !isNull {
			e.unstored = append(e.unstored, unstoredValue{c.name, string(celltext.Text(c.values)(nil, row))})
		}
	}
	e.buffer = b
}

func (e *encoder) appendRescued(entry string) {
	e.buffer = wire.AppendUint32(e.buffer, nullLength)
	if entry == "" && len(e.unstored) == 0 {
		return
	}
	start := len(e.buffer)
	e.buffer = appendEntry(append(e.buffer, jsonbVersion), entry, e.unstored)
	wire.PutUint32(e.buffer[start-4:], uint32(len(e.buffer)-start))
}

func (e *encoder) flush() error {
	_, err := e.to.Write(e.buffer)
	e.buffer = e.buffer[:0]
	return err
}

func (e *encoder) finish() error {
	e.buffer = append(e.buffer, copyTrailer...)
	return e.flush()
}

const (
	// rowRoom is what a page of 8,160 bytes leaves beside a row's header, its key, _rescued, and a few columns of the user's.
	rowRoom = 7600
	// widestValue is the most that a value takes in its row, padding included, since longer ones are moved out of it.
	widestValue = 28
)

// asLong stands for a size that does not follow a value's length on the wire.
const asLong = -1

// fixedSize is also a type's alignment. It is 0 for text.
func fixedSize(t schema.Type) int {
	switch t.Kind {
	case schema.Bool:
		return 1
	case schema.Date:
		return 4
	case schema.Int, schema.Float, schema.Time, schema.Timestamp:
		return 8
	case schema.String:
		return 0
	}
	return asLong
}

// makeRoom returns how much of a row is used with one more value, which is not held if it does not fit.
func makeRoom(used, fixed, length int, held fit) (int, fit) {
	with := used + widestValue
	if fixed == 0 {
		with = used + min(length+1, widestValue)
	} else if fixed != asLong {
		with = (used+fixed-1)/fixed*fixed + fixed
	}
	if with > rowRoom {
		return used, none
	}
	return with, held
}
