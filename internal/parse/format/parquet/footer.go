package parquet

import (
	"encoding/binary"
	"io"
	"math"

	"arrowfeed/internal/parse/allowance"

	"github.com/parquet-go/parquet-go/format"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
)

// footer is as much of format.FileMetaData as is used. The whole takes four times the memory for each chunk.
type footer struct {
	Schema    []format.SchemaElement `thrift:"2,required"`
	NumRows   int64                  `thrift:"3,required"`
	RowGroups []rowGroup             `thrift:"4,required"`
}

type rowGroup struct {
	Columns []columnChunk `thrift:"1,required"`
	NumRows int64         `thrift:"3,required"`
}

type columnChunk struct {
	FilePath string                      `thrift:"1,optional"`
	Meta     chunkMeta                   `thrift:"3,optional"`
	Crypto   format.ColumnCryptoMetaData `thrift:"8,optional"`
}

type chunkMeta struct {
	Type         format.Type             `thrift:"1,required"`
	Codec        format.CompressionCodec `thrift:"4,required"`
	NumValues    int64                   `thrift:"5,required"`
	Size         int64                   `thrift:"7,required"`
	DataAt       int64                   `thrift:"9,required"`
	DictionaryAt int64                   `thrift:"11,optional"`
	Statistics   statistics              `thrift:"12,optional"`
}

type statistics struct {
	Nulls int64  `thrift:"3,optional"`
	Max   string `thrift:"5,optional"`
}

func encrypted() error { return unsupported("encrypted columns", "write it without encryption") }

func readFooter(file *io.SectionReader, memory *allowance.Account) (*footer, error) {
	const largest = 128 << 20
	var tail [8]byte
	end := file.Size() - int64(len(tail))
	if end < int64(len(magic)) {
		return nil, damaged("it is cut short")
	}
	if err := readAt(file, tail[:], end); err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == encryptedMagic:
		return nil, encrypted()
	case string(tail[4:]) != magic:
		return nil, damaged("it is cut short, and has no footer")
	case size > end-int64(len(magic)):
		return nil, damaged("its footer is longer than the file")
	case size > largest:
		return nil, unsupported("a footer of more than 128 MiB", "write it with fewer row groups")
	}
	const growth = 4
	memory.Take(allowance.Directory, growth*int(size))
	encoded := make([]byte, size)
	if err := readAt(file, encoded, end-size); err != nil {
		return nil, err
	}
	meta := new(footer)
	if _, err := decodeThrift(encoded, meta); err != nil {
		return nil, damaged("its footer cannot be read")
	}
	return meta, nil
}

// countRows checks that the row groups agree with the schema and with the file's own count.
func (f *footer) countRows(leaves []*leaf) (rows int64, err error) {
	for _, group := range f.RowGroups {
		if group.NumRows < 0 || group.NumRows > math.MaxInt64-rows || len(group.Columns) != len(leaves) {
			return 0, damaged("a row group does not match the schema")
		}
		rows += group.NumRows
		for _, chunk := range group.Columns {
			if chunk.FilePath != "" {
				return 0, unsupported("its rows in other files", "load those, and have the feed ignore this one")
			}
			if chunk.Crypto.Value != nil {
				return 0, encrypted()
			}
		}
	}
	// Some writers leave the file's own count at 0.
	if rows != f.NumRows && f.NumRows != 0 {
		return 0, damaged("its row groups have %d rows, and its footer counts %d", rows, f.NumRows)
	}
	if rows > 0 && len(leaves) == 0 {
		return 0, unsupported("rows but no columns", "write it with a column")
	}
	return rows, nil
}
