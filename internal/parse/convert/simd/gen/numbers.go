package main

import (
	"encoding/binary"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These match package simd.
const (
	stateLeft   = 2
	exactDigits = 15
	minPower    = -300
	powerCount  = 580
)

// number is a cell's digits, loaded so that they end at the end of a vector.
type number struct {
	cellLoop
	start, end, negative, length          GPVirtual
	edge                                  Register
	zeros, overNine, by10, by100, by10000 VecVirtual
	outOfLine                             func()
}

func newNumber() *number {
	return &number{
		cellLoop: newCellLoop(), edge: edge(), zeros: splat('0'), overNine: splat(0x76),
		by10: splatLanes(0x010a010a), by100: splatLanes(0x00010064), by10000: splatLanes(0x00012710),
	}
}

// begin starts the loop: it records whether the cell is null, and reads past a minus sign.
// It returns 1 for a cell that is not null.
func (n *number) begin() (valid GPVirtual) {
	var first GPVirtual
	n.start, n.end, first, n.outOfLine = n.unquotedCell()
	n.negative, n.length, valid = GP64(), GP64(), GP64()
	XORL(n.negative.As32(), n.negative.As32())
	XORL(valid.As32(), valid.As32())
	CMPL(first.As32(), Imm('-'))
	SETEQ(n.negative.As8())
	MOVQ(n.end, n.length)
	SUBQ(n.start, n.length)
	SETNE(valid.As8())
	MOVB(valid.As8(), n.cellState())
	SUBQ(n.negative, n.length)
	Comment("A zero before another digit marks an identifier.")
	ADDQ(n.negative, n.start)
	MOVWLZX(n.byteAt(n.start, 0), first.As32())
	SUBL(U32(0x3030), first.As32())
	RORXL(Imm(8), first.As32(), first.As32())
	CMPL(first.As32(), Imm(10))
	JCS(jump("left"))
	return valid
}

// finish ends the loop and the function.
func (n *number) finish() {
	n.next()
	VZEROUPPER()
	RET()
	Label("left")
	MOVB(Imm(stateLeft), n.cellState())
	JMP(jump("next"))
	n.outOfLine()
}

// sized views a constant at the width of v.
func sized(constant VecVirtual, v Register) Register {
	if v.Size() == 16 {
		return constant.AsX()
	}
	return constant
}

// keepDigits turns the last count bytes of v from characters into digits, and clears the others.
func (n *number) keepDigits(v, count Register) {
	VPSUBB(sized(n.zeros, v), v, v)
	VPAND(indexed(n.edge, count, 1, 32-int(v.Size())), v, v)
}

// groups checks that v holds digits, and combines them by eights, two groups in each half.
func (n *number) groups(v VecVirtual, otherwise string) {
	over, mask := Register(YMM()), GP32()
	if v.Size() == 16 {
		over = XMM()
	}
	VPADDUSB(sized(n.overNine, v), v, over)
	VPMOVMSKB(over, mask)
	TESTL(mask, mask)
	JNE(jump(otherwise))
	VPMADDUBSW(sized(n.by10, v), v, v)
	VPMADDWD(sized(n.by100, v), v, v)
	VPACKUSDW(v, v, v)
	VPMADDWD(sized(n.by10000, v), v, v)
}

func sixteenDigits(groups Register, value GPVirtual) {
	high := GP64()
	VMOVQ(groups, value)
	MOVL(value.As32(), high.As32())
	SHRQ(Imm(32), value)
	IMUL3Q(U32(1e8), high, high)
	ADDQ(high, value)
}

func nineteenDigits(groups VecVirtual, value GPVirtual) {
	top, factor, low := GP64(), GP64(), XMM()
	VMOVQ(groups.AsX(), top)
	RORXQ(Imm(32), top, top)
	CMPQ(top, U32(1000))
	JCC(jump("left"))
	VEXTRACTI128(Imm(1), groups, low)
	sixteenDigits(low, value)
	MOVQ(U64(1e16), factor)
	IMULQ(factor, top)
	ADDQ(top, value)
}

func ints() {
	TEXT("intsAVX2", NOSPLIT, "func(r *byte, out *int64, largest int64)")
	n := newNumber()
	out, largest, value := n.output("out", 8), spill(argument("largest")), GP64()
	n.begin()
	CMPQ(n.length, Imm(exactDigits))
	JHI(jump("long"))
	CMPQ(n.length, n.negative)
	JCS(jump("left"))
	short := XMM()
	VMOVDQU(n.byteAt(n.end, -16), short)
	n.keepDigits(short, n.length)
	n.groups(short, "left")
	sixteenDigits(short, value)
	Label("signed")
	NEGQ(n.negative)
	XORQ(n.negative, value)
	SUBQ(n.negative, value)
	MOVQ(value, out)
	n.finish()

	Label("long")
	CMPQ(n.length, Imm(19))
	JHI(jump("left"))
	long := YMM()
	VMOVDQU(n.byteAt(n.end, -32), long)
	n.keepDigits(long, n.length)
	n.groups(long, "left")
	nineteenDigits(long, value)
	CMPQ(value, largest)
	JLS(jump("signed"))
	JMP(jump("left"))
}

// pointTable has 32 bytes for each place of the decimal point in a vector, and
// for no point: a shuffle that removes it, the power of ten to divide by, and
// how many points that is.
func pointTable() Mem {
	var data []byte
	for point := range 17 {
		for i := range 16 {
			if point < 16 && i <= point {
				i--
			}
			data = append(data, byte(i))
		}
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(math.Pow10(max(15-point, 0))))
		data = binary.LittleEndian.AppendUint64(data, uint64(1-point/16))
	}
	return table("points", data)
}

func floats() {
	points := pointTable()
	TEXT("floatsAVX2", NOSPLIT, "func(r *byte, out *int64, decimal int, powers *byte)")
	n := newNumber()
	out, powers, value := n.output("out", 8), spill(argument("powers")), GP64()
	decimal, pointRows, zero := YMM(), GP64(), XMM()
	VPSUBB(n.zeros, splatRegister(argument("decimal")), decimal)
	letterE, lowerCase := splat('e'), splat(0x20)
	VPXOR(zero, zero, zero)
	LEAQ(points, pointRows)
	exponent, hasExponent := AllocLocal(8), AllocLocal(8)

	valid := n.begin()
	CMPQ(n.length, Imm(exactDigits))
	JHI(jump("long"))
	Comment("Both the digits and the power of ten are exact, so one division rounds correctly.")
	short, isPoint, point := XMM(), XMM(), GP64()
	VMOVDQU(n.byteAt(n.end, -16), short)
	n.keepDigits(short, n.length)
	VPCMPEQB(decimal.AsX(), short, isPoint)
	VPMOVMSKB(isPoint, point.As32())
	TZCNTW(point.As16(), point.As16())
	SHLL(Imm(5), point.As32())
	row := indexed(pointRows, point, 1, 0)
	VPSHUFB(row, short, short)
	ADDQ(row.Offset(24), valid)
	CMPQ(n.length, valid)
	JCS(jump("left"))
	n.groups(short, "scientific")
	sixteenDigits(short, value)
	VCVTSI2SDQ(value, zero, short)
	VDIVSD(row.Offset(16), short, short)
	VMOVQ(short, value)
	Label("signed")
	SHLQ(Imm(63), n.negative)
	ORQ(n.negative, value)
	MOVQ(value, out)
	n.finish()

	Label("long")
	CMPQ(n.length, Imm(32))
	JHI(jump("left"))
	MOVQ(U32(0), exponent)
	MOVQ(U32(0), hasExponent)
	Label("mantissa")
	long, shifted, fraction := YMM(), YMM(), GP64()
	VMOVDQU(n.byteAt(n.end, -32), long)
	n.keepDigits(long, n.length)
	VPCMPEQB(decimal, long, shifted)
	VPMOVMSKB(shifted, fraction.As32())
	LZCNTL(fraction.As32(), fraction.As32())
	JCS(jump("noPoint"))
	Comment("Close the point's gap with the same text loaded one byte earlier.")
	count, after := GP64(), YMM()
	MOVQ(n.length, count)
	DECQ(count)
	JEQ(jump("left"))
	VMOVDQU(n.byteAt(n.end, -33), shifted)
	n.keepDigits(shifted, count)
	VMOVDQU(indexed(n.edge, fraction, 1, 0), after)
	VPBLENDVB(after, long, shifted, long)
	Label("digits")
	n.groups(long, "notDigits")
	nineteenDigits(long, value)
	TESTQ(value, value)
	JEQ(jump("signed"))
	scale(value, fraction, exponent, powers)
	JMP(jump("signed"))

	Label("noPoint")
	XORL(fraction.As32(), fraction.As32())
	CMPQ(hasExponent, Imm(0))
	JNE(jump("digits"))
	Label("notDigits")
	CMPQ(hasExponent, Imm(0))
	JNE(jump("left"))
	Label("scientific")
	n.cutExponent(letterE, lowerCase, exponent)
	MOVQ(U32(1), hasExponent)
	JMP(jump("mantissa"))
}

// scale is simd.scale.
func scale(value, fraction GPVirtual, exponent, powers Mem) {
	row, zeros, product, low := copyOf(exponent), GP64(), GP64(), GP64()
	SUBQ(fraction, row)
	ADDQ(U32(-minPower), row)
	CMPQ(row, U32(powerCount))
	JCC(jump("left"))
	SHLQ(Imm(5), row)
	ADDQ(powers, row)
	LZCNTQ(value, zeros)
	MOVQ(U64(1e17), low)
	CMPQ(value, low)
	JCS(jump("scale"))
	isFloatInFull(value, row, zeros, product, low)
	Label("scale")
	SHLXQ(zeros, value, RDX)
	MULXQ(at(row, 0), low, product)
	MOVQ(at(row, 8), value)
	SUBQ(zeros, value)
	LZCNTQ(product, zeros)
	SHLXQ(zeros, product, product)
	SUBQ(zeros, value)
	INCQ(value)
	LEAL(at(product, -0x3fc), zeros.As32())
	ANDL(U32(0x7ff), zeros.As32())
	CMPL(zeros.As32(), Imm(4))
	JLS(jump("left"))
	SHLQ(Imm(52), value)
	SHRQ(Imm(11), product)
	ADCQ(product, value)
}

// isFloatInFull is simd.isFloatInFull, and leaves the cell if that is false. It overwrites high and low.
func isFloatInFull(value, row, zeros, high, low GPVirtual) {
	tail := GP64()
	SHLXQ(zeros, value, RDX)
	MULXQ(at(row, 16), low, tail)
	MULXQ(at(row, 0), low, high)
	ADDQ(tail, low)
	ADCQ(Imm(0), high)
	halfDigit := tail
	MOVQ(at(row, 0), halfDigit)
	SHRQ(Imm(17), halfDigit)
	SHLXQ(zeros, halfDigit, halfDigit)
	Comment("Bring the product's top bit up, and keep the 59 bits after the float's, with their sign.")
	LZCNTQ(high, RDX)
	SHLXQ(RDX, halfDigit, halfDigit)
	SHLQ(Imm(52), high)
	SHRQ(Imm(12), low)
	ORQ(low, high)
	SHLXQ(RDX, high, high)
	ADDQ(high, high)
	SARQ(Imm(5), high)
	MOVQ(high, low)
	NEGQ(low)
	CMOVQPL(low, high)
	ADDQ(Imm(16), high)
	CMPQ(high, halfDigit)
	JCC(jump("left"))
}

// cutExponent reads an exponent of up to three digits, and shortens the cell to what comes before it.
func (n *number) cutExponent(letterE, lowerCase VecVirtual, exponent Mem) {
	text, tail := YMM(), GP64()
	VPOR(n.byteAt(n.end, -32), lowerCase, text)
	VPCMPEQB(letterE, text, text)
	VPMOVMSKB(text, tail.As32())
	LZCNTL(tail.As32(), tail.As32())
	SUBQ(tail, n.length)
	DECQ(n.length)
	JLE(jump("left"))
	position, value, digit := copyOf(n.end), GP64(), GP64()
	SUBQ(tail, position)
	LEAQ(at(position, -1), n.end)
	Comment("Plus and minus differ in one bit, once the code of plus is taken away.")
	MOVBLZX(n.byteAt(position, 0), digit.As32())
	SUBL(Imm('+'), digit.As32())
	TESTL(U32(^uint32(2)), digit.As32())
	JNE(jump("unsignedExponent"))
	INCQ(position)
	DECQ(tail)
	Label("unsignedExponent")
	LEAQ(at(tail, -1), digit)
	CMPQ(digit, Imm(3))
	JCC(jump("left"))
	XORL(value.As32(), value.As32())
	Label("exponentDigit")
	MOVBLZX(n.byteAt(position, 0), digit.As32())
	SUBL(Imm('0'), digit.As32())
	CMPL(digit.As32(), Imm(9))
	JHI(jump("left"))
	LEAQ(indexed(value, value, 4, 0), value)
	LEAQ(indexed(digit, value, 2, 0), value)
	INCQ(position)
	DECQ(tail)
	JNE(jump("exponentDigit"))
	MOVQ(value, digit)
	NEGQ(digit)
	CMPB(n.byteAt(n.end, 1), Imm('-'))
	CMOVQEQ(digit, value)
	MOVQ(value, exponent)
}
