package simd

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Marks are the bytes that give delimited text its shape.
type Marks struct {
	Delimiter, Newline byte
	Quote              byte // 0 for none
	// Special stops the scan, so that a careful parser sees it. 0 for none.
	Special byte
	// Dense says that fields average under 16 bytes, which picks the faster way to list them.
	Dense bool
	// oftenQuoted spares the assembly a branch on quotes that it would mispredict.
	oftenQuoted bool
}

// Scanned is the outcome of Scan.
type Scanned struct {
	Separators int // how many positions were listed
	Records    int // how many of those are line ends
	Lines      int // line ends passed, quoted ones too
	Stop       int // where the scan ended: short of its range at irregular text
}

// ScanSlack is how many entries Scan may write past those that it lists.
const ScanSlack = 72

// Scan lists the delimiters and line ends outside quotes in data[from:to],
// which starts a record. It stops at a quote that neither opens nor closes a
// field, or at the byte after it. A carriage return may follow a closing quote
// only before a line end. index needs ScanSlack entries more than the range has bytes.
func Scan(data []byte, from, to int, marks *Marks, index []uint32) Scanned {
	_, _ = data[to+63], index[to-from+ScanSlack-1]
	if !Vector {
		return scanGo(data, from, to, marks, index)
	}
	const glance = 2048
	marks.oftenQuoted = bytes.Count(data[from:min(to, from+glance)], []byte{marks.Quote}) > 2
	var s Scanned
	scanAVX2(&data[0], from, to, marks, &index[0], &s)
	return s
}

const (
	eachByte = 0x0101010101010101
	lowBits  = 0x7f * eachByte
	highBits = 0x80 * eachByte
	// gatherBits, as a factor, brings the low bit of each byte into the top byte.
	gatherBits = 0x0102040810204080
)

func word(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8]) }

// equalBits has a bit for each of the eight bytes of w that is zero.
func equalBits(w uint64) uint64 {
	return (^((w&lowBits + lowBits) | w) & highBits >> 7) * gatherBits >> 56
}

// maskOf has a bit for each byte of the chunk that equals b.
func maskOf(chunk *[64]byte, b byte) uint64 {
	c := chunk[:]
	pattern := uint64(b) * eachByte
	return equalBits(word(c, 0)^pattern) | equalBits(word(c, 8)^pattern)<<8 |
		equalBits(word(c, 16)^pattern)<<16 | equalBits(word(c, 24)^pattern)<<24 |
		equalBits(word(c, 32)^pattern)<<32 | equalBits(word(c, 40)^pattern)<<40 |
		equalBits(word(c, 48)^pattern)<<48 | equalBits(word(c, 56)^pattern)<<56
}

// finder skips the work of a mask for a byte that is rare.
type finder struct {
	b    byte
	next int
}

func (f *finder) mask(data []byte, at, to int) uint64 {
	if f.b == 0 || f.next >= at+64 {
		return 0
	}
	mask := maskOf((*[64]byte)(data[at:]), f.b)
	if mask == 0 {
		f.next = to + 64
		if found := bytes.IndexByte(data[at:to], f.b); found >= 0 {
			f.next = at + found
		}
	}
	return mask
}

func scanGo(data []byte, from, to int, marks *Marks, index []uint32) Scanned {
	s := Scanned{Stop: to}
	newline, quote, special := finder{b: marks.Newline}, finder{b: marks.Quote}, finder{b: marks.Special}
	var inside, closed uint64
	mayOpen := uint64(1)
	for at := from; at < s.Stop; at += 64 {
		lines, quotes, bad := newline.mask(data, at, to), quote.mask(data, at, to), special.mask(data, at, to)
		separators := maskOf((*[64]byte)(data[at:]), marks.Delimiter) | lines
		quoted := inside
		if quotes|closed != 0 {
			quoted ^= prefixXOR(quotes)
			closing := quotes &^ quoted
			bad |= quotes & quoted &^ ((separators|closing)<<1 | mayOpen | closed)
			for after := (closing<<1 | closed) &^ (separators | quotes); after != 0; after &= after - 1 {
				if i := at + bits.TrailingZeros64(after); data[i] != '\r' || data[i+1] != marks.Newline {
					bad |= after & -after
				}
			}
			inside = uint64(int64(quoted) >> 63)
			closed = closing >> 63
		}
		mayOpen = separators >> 63
		if bad != 0 {
			s.Stop = min(s.Stop, at+bits.TrailingZeros64(bad))
		}
		if rest := s.Stop - at; rest < 64 {
			separators, lines = separators&(1<<rest-1), lines&(1<<rest-1)
		}
		s.Lines += bits.OnesCount64(lines)
		s.Records += bits.OnesCount64(lines &^ quoted)
		count := s.Separators
		for separators &^= quoted; separators != 0; separators &= separators - 1 {
			index[count] = uint32(at + bits.TrailingZeros64(separators))
			count++
		}
		s.Separators = count
	}
	return s
}

func prefixXOR(m uint64) uint64 {
	m ^= m << 1
	m ^= m << 2
	m ^= m << 4
	m ^= m << 8
	m ^= m << 16
	return m ^ m<<32
}
