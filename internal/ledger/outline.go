package ledger

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
)

const (
	// namesKept keeps the record of a very wide file small.
	namesKept     = 256
	nameSumLength = 4
)

// Outline is enough of a file's own columns to tell a correction from another file altogether.
// The zero Outline is that of a key that has had no rows.
type Outline struct {
	// Names has a checksum for each of the first names, in lower case.
	Names []byte `json:"names,omitempty"`
	Width int    `json:"width,omitempty"`
	// RecordsPath leads to the records of a JSON wrapper.
	RecordsPath []string `json:"records_path,omitempty"`
}

// NewOutline takes the names of those columns that have one.
func NewOutline(names []string, width int) Outline {
	o := Outline{Width: width}
	for _, name := range names[:min(len(names), namesKept)] {
		o.Names = binary.BigEndian.AppendUint32(o.Names, nameSum(name))
	}
	return o
}

// Has reports whether a column has the name, in any case.
func (o Outline) Has(name string) bool {
	wanted := binary.BigEndian.AppendUint32(nil, nameSum(name))
	for sum := range slices.Chunk(o.Names, nameSumLength) {
		if slices.Equal(sum, wanted) {
			return true
		}
	}
	return false
}

func nameSum(name string) uint32 { return crc32.ChecksumIEEE([]byte(strings.ToLower(name))) }
