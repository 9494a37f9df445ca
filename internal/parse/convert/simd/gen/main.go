// Command gen writes the AVX2 forms of the loops in package simd. It is a
// module of its own, so that the product does not depend on avo.
package main

import (
	"bytes"
	"encoding/binary"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("amd64,!purego")
	scan()
	ints()
	floats()
	inLanes("ints8AVX2", 8, integers)
	inLanes("ints16AVX2", 16, integers)
	inLanes("floats8AVX2", 8, fractions)
	inLanes("floats16AVX2", 16, fractions)
	inLanes("boolsAVX2", 8, booleans)
	texts("texts32AVX2", 32)
	texts("texts64AVX2", 64)
	validUTF8()
	stringEnds()
	times()
	for _, declare := range tables {
		declare()
	}
	Generate()
}

func argument(name string) Register { return Load(Param(name), GP64()) }

func at(base Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func indexed(base, index Register, scale uint8, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: scale, Disp: offset}
}

func jump(label string) LabelRef { return LabelRef(label) }

// tables are declared after the code, because a declaration would end the function being written.
var tables []func()

// table is read-only data.
func table(name string, data []byte) Mem {
	tables = append(tables, func() {
		GLOBL(name, RODATA|NOPTR)
		for i := 0; i < len(data); i += 8 {
			DATA(i, U64(binary.LittleEndian.Uint64(data[i:])))
		}
	})
	return NewDataAddr(NewStaticSymbol(name), 0)
}

func repeat(count int, pattern ...byte) []byte { return bytes.Repeat(pattern, count) }

func words(values ...uint16) (data []byte) {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint16(data, v)
	}
	return data
}

// splat returns a vector with b in every byte.
func splat(b byte) VecVirtual {
	scalar := GP64()
	MOVQ(U32(b), scalar)
	return splatRegister(scalar)
}

func splatRegister(scalar Register) VecVirtual {
	v := YMM()
	VMOVQ(scalar, v.AsX())
	VPBROADCASTB(v.AsX(), v)
	return v
}

// splatLanes returns a vector with the four bytes of pattern in every 32-bit lane.
func splatLanes(pattern uint32) VecVirtual {
	scalar, v := GP32(), YMM()
	MOVL(U32(pattern), scalar)
	VMOVD(scalar, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func spill(from Register) Mem {
	slot := AllocLocal(8)
	MOVQ(from, slot)
	return slot
}

// cellLoop walks a simd.run. i counts up from minus the number of cells to zero.
type cellLoop struct {
	data, bounds, state, i GPVirtual
	stride, quote, count   Mem
}

func newCellLoop() cellLoop {
	r, scratch := argument("r"), GP64()
	l := cellLoop{data: GP64(), bounds: GP64(), state: GP64(), i: GP64()}
	MOVQ(at(r, 0), l.data)
	MOVQ(at(r, 8), l.bounds)
	MOVQ(at(r, 16), scratch)
	l.stride = spill(scratch)
	MOVQ(at(r, 24), l.i)
	l.count = spill(l.i)
	MOVQ(at(r, 32), scratch)
	l.quote = spill(scratch)
	MOVQ(at(r, 40), l.state)
	ADDQ(l.i, l.state)
	NEGQ(l.i)
	return l
}

// output returns the address of the current cell's value, in an array that is an argument.
func (l cellLoop) output(name string, size uint8) Mem {
	base, count := argument(name), GP64()
	MOVQ(l.count, count)
	LEAQ(indexed(base, count, size, 0), base)
	return indexed(base, l.i, size, 0)
}

func (l cellLoop) cellState() Mem { return indexed(l.state, l.i, 1, 0) }

func (l cellLoop) byteAt(position Register, offset int) Mem {
	return indexed(l.data, position, 1, offset)
}

// cell starts the loop, and returns the current cell's bounds and first byte.
func (l cellLoop) cell() (start, end, first GPVirtual) {
	start, end, first = GP64(), GP64(), GP64()
	Label("cell")
	MOVL(at(l.bounds, 0), start.As32())
	MOVL(at(l.bounds, 4), end.As32())
	INCL(start.As32())
	MOVBLZX(l.byteAt(start, 0), first.As32())
	return start, end, first
}

// unquotedCell is cell for columns where quotes are on all cells or none, so a branch is cheap.
// The function that it returns emits the branch's target, out of line.
func (l cellLoop) unquotedCell() (start, end, first GPVirtual, outOfLine func()) {
	start, end, first = l.cell()
	CMPQ(first, l.quote)
	JEQ(jump("quoted"))
	Label("unquoted")
	return start, end, first, func() {
		Label("quoted")
		INCQ(start)
		DECQ(end)
		MOVBLZX(l.byteAt(start, 0), first.As32())
		JMP(jump("unquoted"))
	}
}

// next ends the loop, and falls through after the last cell.
func (l cellLoop) next() {
	Label("next")
	ADDQ(l.stride, l.bounds)
	INCQ(l.i)
	JNE(jump("cell"))
}

// returnCount returns how many cells were converted.
func (l cellLoop) returnCount() {
	Label("stop")
	ADDQ(l.count, l.i)
	Store(l.i, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// edgeTable is 32 bytes of 0, 32 of 0xff and 32 of 0. A load from it masks the start or the end of a vector.
var edgeTable = table("edge", slices.Concat(repeat(32, 0), repeat(32, 0xff), repeat(32, 0)))

func edge() Register {
	base := GP64()
	LEAQ(edgeTable, base)
	return base
}
