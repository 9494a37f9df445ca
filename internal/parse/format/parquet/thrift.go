package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var (
	errThrift = errors.New("the structure is malformed or cut short")
	compact   thrift.CompactProtocol
)

// decodeThrift reads a structure from the start of data, and returns its size. Its texts share data's memory.
func decodeThrift[T footer | format.PageHeader](data []byte, into *T) (size int, err error) {
	// The decoder trusts the length of a list and the depth of a value, so both are proved first.
	w := walker{rest: data}
	w.value(thrift.STRUCT, 0)
	if w.failed {
		return 0, errThrift
	}
	size = len(data) - len(w.rest)
	return size, thrift.NewDecoder(compact.NewReaderFromBytes(data[:size])).Decode(into)
}

// walker passes over bytes, and remembers whether they ran out or made no sense.
type walker struct {
	rest   []byte
	failed bool
}

func (w *walker) bytes(count uint64) []byte {
	if count > uint64(len(w.rest)) {
		w.failed = true
		return nil
	}
	taken := w.rest[:count]
	w.rest = w.rest[count:]
	return taken
}

func (w *walker) byte() byte {
	if taken := w.bytes(1); taken != nil {
		return taken[0]
	}
	return 0
}

func (w *walker) unsigned() uint64 {
	v, size := binary.Uvarint(w.rest)
	w.failed = w.failed || size <= 0
	w.rest = w.rest[max(size, 0):]
	return v
}

func (w *walker) signed() int64 {
	v := w.unsigned()
	return int64(v>>1) ^ -int64(v&1)
}

// prefixed returns bytes that follow their length.
func (w *walker) prefixed() []byte {
	length := w.bytes(4)
	if length == nil {
		return nil
	}
	return w.bytes(uint64(binary.LittleEndian.Uint32(length)))
}

func (w *walker) value(kind thrift.Type, depth int) {
	const deepest = 16
	w.failed = w.failed || depth > deepest
	switch kind {
	case thrift.TRUE, thrift.FALSE:
	case thrift.I8:
		w.byte()
	case thrift.I16, thrift.I32, thrift.I64:
		w.unsigned()
	case thrift.DOUBLE:
		w.bytes(8)
	case thrift.BINARY:
		w.bytes(w.unsigned())
	case thrift.LIST:
		w.list(depth + 1)
	case thrift.STRUCT:
		for header := w.byte(); header != 0 && !w.failed; header = w.byte() {
			if header>>4 == 0 {
				w.unsigned() // the field's number
			}
			w.value(thrift.Type(header&0xf), depth+1)
		}
	default:
		w.failed = true
	}
}

func (w *walker) list(depth int) {
	header := w.byte()
	count, kind := uint64(header>>4), thrift.Type(header&0xf)
	if count == 0xf {
		count = w.unsigned()
	}
	if kind == thrift.TRUE || kind == thrift.FALSE {
		w.failed = true // no footer or header has such a list
	}
	for ; count > 0 && !w.failed; count-- {
		w.value(kind, depth)
	}
}
