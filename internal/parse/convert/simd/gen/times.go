package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Offsets in simd.timeShape, simd.timeTables and simd.calendar.
const (
	shapeLiteral = 0
	shapeSlack   = 32
	shapeGather  = 64
	shapeMin     = 160
	shapeMax     = 192
	shapeAdd     = 224
	shapeFrom    = 256
	shapeUntil   = 264
	shapeOffset  = 272
	shapeLength  = 280
	shapeNext    = 288
	shapeSize    = 296

	tablesShapes    = 0
	tablesCalendar  = 8
	tablesPerDay    = 16
	tablesPerSecond = 24
	tablesSearches  = 32
	tablesMixed     = 40
	tablesByHash    = 48

	calendarYears = 2048

	firstYear  = 1678
	lastYear   = 2261
	hashFactor = 0x9e3779b97f4a7c15
)

func times() {
	weightTable := table("timeWeights", words(100, 1, 32, 1, 3600, 60, 1, 0, 100, 1, 100, 1, 1, 0, 0, 0))
	TEXT("timesAVX2", NOSPLIT, "func(r *byte, out *int64, tables *byte) int")
	l := newCellLoop()
	out, tables, edge := l.output("out", 8), argument("tables"), edge()
	shape, searching := copyOf(at(tables, tablesShapes)), zeroed()
	by10, zeros, overNine, weights := splatLanes(0x010a010a), splat('0'), splat(0x76), YMM()
	VMOVDQU(weightTable, weights)
	parts, previous, value := AllocLocal(32), load(constant(0xff)), GP64()
	XORL(value.As32(), value.As32())

	start, length, _, outOfLine := l.unquotedCell()
	SUBQ(start, length)
	JEQ(jump("null"))
	CMPQ(length, Imm(32))
	JHI(jump("stop"))
	text, backwards := YMM(), copyOf(edge)
	SUBQ(length, backwards)
	VMOVDQU(l.byteAt(start, 0), text)
	VPAND(at(backwards, 64), text, text)
	Comment("Dates often come in runs.")
	differs := op3(VPXOR, text, previous)
	VPTEST(differs, differs)
	JNE(jump("fresh"))
	CMPQ(length, at(shape, shapeLength))
	JEQ(jump("store"))
	Label("fresh")
	CMPQ(at(tables, tablesMixed), Imm(0))
	JNE(jump("search"))
	MOVQ(U32(0), searching)

	Label("apply")
	CMPQ(length, at(shape, shapeLength))
	JNE(jump("misfit"))
	digits, bad, low, high, mask := YMM(), YMM(), YMM(), YMM(), GP32()
	VPXOR(at(shape, shapeLiteral), text, digits)
	VPADDUSB(at(shape, shapeSlack), digits, bad)
	VBROADCASTI128(l.byteAt(start, 0), low)
	VBROADCASTI128(l.byteAt(start, 16), high)
	VPSHUFB(at(shape, shapeGather), low, low)
	VPSHUFB(at(shape, shapeGather+32), high, high)
	VPOR(low, high, digits)
	VPSUBUSB(zeros, digits, digits)
	VPMADDUBSW(by10, digits, digits)
	VMOVDQU(at(shape, shapeMin), low)
	VPCMPGTW(digits, low, low)
	VPCMPGTW(at(shape, shapeMax), digits, high)
	VPOR(low, bad, bad)
	VPOR(high, bad, bad)
	VPMOVMSKB(bad, mask)
	TESTL(mask, mask)
	JNE(jump("misfit"))
	VPADDW(at(shape, shapeAdd), digits, digits)
	VPMADDWD(weights, digits, digits)
	VMOVDQU(digits, parts)
	instant(value, digits, parts, shape, tables)
	VMOVDQU(text, previous)
	Label("store")
	MOVQ(value, out)
	MOVB(Imm(1), l.cellState())
	l.next()
	l.returnCount()

	Label("null")
	MOVQ(U32(0), out)
	MOVB(Imm(0), l.cellState())
	JMP(jump("next"))
	outOfLine()

	Comment("Try the shapes with this cell's hash, in turn.")
	Label("misfit")
	next := copyOf(at(shape, shapeNext))
	CMPQ(searching, Imm(0))
	JNE(jump("candidate"))
	INCQ(at(tables, tablesSearches))
	Label("search")
	MOVQ(U32(1), searching)
	VPXOR(zeros, text, digits)
	VPADDUSB(overNine, digits, digits)
	VPXOR(low, low, low)
	VPBLENDVB(digits, text, low, digits)
	VMOVDQU(digits, parts)
	factor := GP64()
	MOVQ(U64(hashFactor), factor)
	XORL(next.As32(), next.As32())
	for i := range 4 {
		ADDQ(parts.Offset(8*i), next)
		IMULQ(factor, next)
	}
	SHRQ(Imm(56), next)
	MOVBLZX(indexed(tables, next, 1, tablesByHash), next.As32())
	Label("candidate")
	DECQ(next)
	JMI(jump("stop"))
	IMUL3Q(U32(shapeSize), next, shape)
	ADDQ(at(tables, tablesShapes), shape)
	JMP(jump("apply"))
}

// instant combines the year, month*32+day, seconds of the hours and minutes, seconds and fraction.
func instant(value GPVirtual, vector VecVirtual, parts Mem, shape, tables Register) {
	part, calendar := GP64(), copyOf(at(tables, tablesCalendar))
	VMOVD(vector.AsX(), part.As32()) // sooner than from memory, and all else waits on it
	SUBL(U32(firstYear), part.As32())
	CMPL(part.As32(), U32(lastYear-firstYear))
	JHI(jump("misfit"))
	MOVLQSX(indexed(calendar, part, 4, calendarYears), value)
	MOVL(value.As32(), part.As32())
	ANDL(Imm(1), part.As32())
	SHLL(Imm(9), part.As32())
	ADDL(parts.Offset(4), part.As32())
	MOVWQSX(indexed(calendar, part, 2, 0), part)
	TESTQ(part, part)
	JMI(jump("misfit"))
	SARQ(Imm(1), value)
	ADDQ(part, value)
	IMULQ(at(tables, tablesPerDay), value)
	MOVL(parts.Offset(8), part.As32())
	ADDL(parts.Offset(12), part.As32())
	ADDQ(part, value)
	CMPQ(value, at(shape, shapeFrom))
	JLT(jump("misfit"))
	CMPQ(value, at(shape, shapeUntil))
	JGE(jump("misfit"))
	SUBQ(at(shape, shapeOffset), value)
	IMULQ(at(tables, tablesPerSecond), value)
	IMUL3L(U32(10000), parts.Offset(16), part.As32())
	ADDL(parts.Offset(20), part.As32())
	IMUL3L(U32(100), part.As32(), part.As32())
	ADDL(parts.Offset(24), part.As32())
	ADDQ(part, value)
}
