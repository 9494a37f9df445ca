package readings

import (
	"encoding/binary"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
)

const (
	chunkBytes = 1 << 16
	pageCells  = 256
)

// store holds cells with their lines, in chunks so that growing copies nothing.
type store struct {
	chunks [][]byte
	size   int64
}

// add returns the cell's address, which is never 0: its chunk, and its offset in that.
func (s *store) add(line int64, cell []byte) uint32 {
	const header = 2 * binary.MaxVarintLen64
	last := len(s.chunks) - 1
	if last < 0 || len(s.chunks[last])+header+len(cell) > chunkBytes {
		s.chunks = append(s.chunks, make([]byte, 1, max(chunkBytes, header+len(cell))))
		last++
		s.size += int64(cap(s.chunks[last]))
	}
	chunk := s.chunks[last]
	address := uint32(last*chunkBytes + len(chunk))
	chunk = binary.AppendUvarint(chunk, uint64(len(cell)))
	chunk = binary.AppendUvarint(chunk, uint64(line))
	s.chunks[last] = append(chunk, cell...)
	return address
}

// gathered is a column of the points.
type gathered struct {
	infer.Declaration
	name  string
	isKey bool
	// pages have the address of each point's cell, or 0.
	pages   []*[pageCells]uint32
	builder cells.Builder
}

func (g *gathered) set(s *store, id int32, line int64, cell []byte) {
	page := int(id) / pageCells
	const pointerBytes, addressBytes = 8, 4
	for len(g.pages) <= page {
		g.pages = append(g.pages, nil)
		s.size += pointerBytes
	}
	if g.pages[page] == nil {
		g.pages[page] = new([pageCells]uint32)
		s.size += addressBytes * pageCells
	}
	g.pages[page][id%pageCells] = s.add(line, cell)
}

// get returns nil for a point that has no such cell.
func (g *gathered) get(s *store, id int32) (cell []byte, line int64) {
	page := int(id) / pageCells
	if page >= len(g.pages) || g.pages[page] == nil || g.pages[page][id%pageCells] == 0 {
		return nil, 0
	}
	address := g.pages[page][id%pageCells]
	data := s.chunks[address/chunkBytes][address%chunkBytes:]
	length, first := binary.Uvarint(data)
	number, second := binary.Uvarint(data[first:])
	return data[first+second:][:length], int64(number)
}

// buildSample puts the column's first cells in its builder, without the points that have none.
func (g *gathered) buildSample(s *store) {
	g.builder.Reset()
	size := 0
	for page, addresses := range g.pages {
		if addresses == nil {
			continue
		}
		for i := range pageCells {
			if size >= cells.SampleBytes {
				return
			}
			if cell, _ := g.get(s, int32(page*pageCells+i)); cell != nil {
				g.builder.Write(cell)
				g.builder.End()
				size += len(cell) + 1
			}
		}
	}
}
