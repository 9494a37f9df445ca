package main

import (
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The loops here convert four short numbers at a step, side by side in lanes of
// 8 or 16 bytes. They stop at the first four with one that they cannot convert.

var constants = map[string]Mem{}

// constant is a vector in memory, made by repeating a pattern.
func constant(pattern ...byte) Mem {
	data := repeat(32/len(pattern), pattern...)
	if _, made := constants[string(data)]; !made {
		constants[string(data)] = table(fmt.Sprint("constant", len(constants)), data)
	}
	return constants[string(data)]
}

func quadword(v uint64) Mem { return constant(binary.LittleEndian.AppendUint64(nil, v)...) }

// perByte is a constant with a value for each byte of a lane.
func perByte(width int, value func(i int) int) Mem {
	lane := make([]byte, width)
	for i := range lane {
		lane[i] = byte(value(i))
	}
	return constant(lane...)
}

// op emits an instruction of three operands, and returns its result.
func op(instruction func(...Op), a, b Op) VecVirtual {
	result := YMM()
	instruction(a, b, result)
	return result
}

func op3(instruction func(a, b, result Op), a, b Op) VecVirtual {
	result := YMM()
	instruction(a, b, result)
	return result
}

// gather loads four quadwords.
func gather(from [4]Mem) VecVirtual {
	all := YMM()
	VPBROADCASTQ(from[0], all)
	for i := 1; i < len(from); i++ {
		one := YMM()
		VPBROADCASTQ(from[i], one)
		VPBLENDD(Imm(3<<(2*i)), one, all, all)
	}
	return all
}

// lanes is the cells of one vector, each at the end of its lane.
type lanes struct {
	width    int
	digits   VecVirtual // combined by fours
	negative VecVirtual // the byte of the minus sign
	point    VecVirtual // in each quadword, the place of the decimal point from 1, or 0
	bad      VecVirtual // the top bit of any byte
}

func (l lanes) shifted(v VecVirtual) VecVirtual {
	if l.width == 8 {
		return op(VPSLLQ, Imm(8), v)
	}
	return op3(VPSLLDQ, Imm(1), v)
}

// readLanes checks and combines digits. length has each cell's length in all bytes of its lane. decimal is nil for integers.
func readLanes(width int, text, length, decimal VecVirtual) lanes {
	l := lanes{width: width}
	inside := op(VPCMPGTB, perByte(width, func(i int) int { return width - 1 - i }), length)
	first := op(VPCMPEQB, perByte(width, func(i int) int { return width - i }), length)
	l.negative = op3(VPAND, first, op(VPCMPEQB, constant('-'), text))
	inside = op3(VPXOR, l.negative, inside)
	digits := op3(VPAND, inside, op(VPSUBB, constant('0'), text))
	Comment("A zero before another digit marks an identifier.")
	leadingZero := op3(VPAND, op(VPCMPEQB, constant('0'), text), op3(VPANDN, inside, l.shifted(inside)))
	l.bad = l.shifted(leadingZero)
	notLast := l.negative
	if decimal != nil {
		point := op(VPCMPEQB, decimal, digits)
		l.bad, notLast = op3(VPANDN, l.bad, point), op3(VPOR, point, notLast)
		l.point = op3(VPSADBW, constant(0), op3(VPAND, perByte(width, func(i int) int { return i + 1 }), point))
		if width == 16 {
			l.point = op(VPADDQ, op(VPSHUFD, Imm(0x4e), l.point), l.point)
		}
		place := op(VPSHUFB, perByte(16, func(i int) int { return i / 8 * 8 }), l.point)
		before := op(VPCMPGTB, perByte(width, func(i int) int { return i }), place)
		VPBLENDVB(before, l.shifted(digits), digits, digits)
	}
	l.bad = op3(VPOR, l.bad, op3(VPAND, perByte(width, func(i int) int { return (i + 1) / width * 0x80 }), notLast))
	l.bad = op3(VPOR, l.bad, op(VPADDUSB, constant(0x76), digits))
	l.digits = op(VPMADDWD, constant(100, 0, 1, 0), op(VPMADDUBSW, constant(10, 1), digits))
	return l
}

// merge brings the lanes of cells 0 and 2 and those of cells 1 and 3 into a quadword for each.
func merge(even, odd lanes, decimal VecVirtual) lanes {
	l := lanes{width: 16, bad: op3(VPOR, even.bad, odd.bad)}
	l.digits = op(VPMADDWD, constant(0x10, 0x27, 1, 0), op(VPACKUSDW, odd.digits, even.digits))
	l.negative = op(VPACKSSWB, odd.negative, even.negative)
	if decimal != nil {
		l.point = op(VPUNPCKLQDQ, odd.point, even.point)
	}
	return l
}

type cellKind int

const (
	integers cellKind = iota
	fractions
	booleans
)

// readBooleans compares with the two words, which end where their lanes do.
func readBooleans(text, length VecVirtual) (values, bad VecVirtual) {
	inside := op(VPCMPGTB, perByte(8, func(i int) int { return 7 - i }), op(VPSHUFB, perByte(16, func(i int) int { return i / 8 * 8 }), length))
	word := op3(VPAND, inside, op3(VPOR, constant(0x20), text))
	isTrue := op(VPCMPEQQ, constant([]byte("\x00\x00\x00\x00true")...), word)
	known := op3(VPOR, op(VPCMPEQQ, constant([]byte("\x00\x00\x00false")...), word), op3(VPOR, isTrue, op(VPCMPEQQ, constant(0), word)))
	return op(VPSRLQ, Imm(63), isTrue), op3(VPXOR, constant(0xff), known)
}

func inLanes(name string, width int, kind cellKind) {
	isFloat := kind == fractions
	validity := make([]byte, 64)
	for i := range validity {
		validity[i] = byte(i / 4 >> (i % 4) & 1)
	}
	states := table(name+"States", validity)
	TEXT(name, NOSPLIT, "func(r *byte, out *int64, decimal int) int")
	loop := newCellLoop()
	out, stride, thrice, stateTable, inset := loop.output("out", 8), copyOf(loop.stride), GP64(), GP64(), GP64()
	LEAQ(indexed(stride, stride, 2, 0), thrice)
	LEAQ(states, stateTable)
	var decimal VecVirtual
	if isFloat {
		decimal = op(VPSUBB, constant('0'), splatRegister(argument("decimal")))
	}
	Comment("If the first cell is quoted, all must be.")
	quote, position := copyOf(loop.quote), GP64()
	MOVL(at(loop.bounds, 0), position.As32())
	MOVBLZX(loop.byteAt(position, 1), position.As32())
	XORL(inset.As32(), inset.As32())
	CMPQ(position, quote)
	SETEQ(inset.As8())
	SUBQ(inset, loop.data)
	around := YMM()
	LEAQ(indexed(inset, inset, 1, 1), position)
	VMOVQ(position, around.AsX())
	VPBROADCASTQ(around.AsX(), around)
	JMP(jump("test"))

	Label("four")
	bounds := [4]Mem{at(loop.bounds, 0), indexed(loop.bounds, stride, 1, 0), indexed(loop.bounds, stride, 2, 0), indexed(loop.bounds, thrice, 1, 0)}
	TESTQ(inset, inset)
	JNE(jump("quoted"))
	Label("inside")
	pairs := gather(bounds)
	length := op(VPSUBD, around, op(VPSUBD, pairs, op(VPSRLQ, Imm(32), pairs)))
	length = op(VPMINUD, quadword(17), length)
	var texts [4]Mem
	for i, pair := range bounds {
		end := GP64()
		MOVL(pair.Offset(4), end.As32())
		texts[i] = loop.byteAt(end, -width)
	}
	var values, bad VecVirtual
	if kind == booleans {
		values, bad = readBooleans(gather(texts), length)
	} else {
		l := readFour(width, texts, length, decimal)
		values, bad = l.values(isFloat), l.bad
	}
	mask := GP64()
	VPMOVMSKB(op3(VPOR, bad, op(VPCMPGTD, quadword(uint64(min(width, exactDigits))), length)), mask.As32())
	TESTL(mask.As32(), mask.As32())
	JNE(jump("stop"))
	VMOVDQU(values, out)
	VMOVMSKPD(op(VPCMPGTQ, constant(0), length), mask.As32())
	MOVL(indexed(stateTable, mask, 4, 0), mask.As32())
	MOVL(mask.As32(), loop.cellState())
	LEAQ(indexed(loop.bounds, stride, 4, 0), loop.bounds)
	ADDQ(Imm(4), loop.i)
	Label("test")
	CMPQ(loop.i, I8(-4))
	JLE(jump("four"))
	loop.returnCount()

	Label("quoted")
	for _, pair := range bounds {
		MOVL(pair, position.As32())
		CMPB(loop.byteAt(position, 2), quote.As8())
		JNE(jump("stop"))
	}
	JMP(jump("inside"))
}

func readFour(width int, texts [4]Mem, length, decimal VecVirtual) lanes {
	if width == 8 {
		return readLanes(width, gather(texts), op(VPSHUFB, perByte(16, func(i int) int { return i / 8 * 8 }), length), decimal)
	}
	var halves [2]lanes
	for i := range halves {
		text := YMM()
		VBROADCASTI128(texts[i], text)
		VINSERTI128(Imm(1), texts[i+2], text, text)
		halves[i] = readLanes(width, text, op(VPSHUFB, constant(byte(8*i)), length), decimal)
	}
	return merge(halves[0], halves[1], decimal)
}

// values finishes the four numbers. As in the general loop, a float is one exact division.
func (l lanes) values(isFloat bool) VecVirtual {
	half := uint64(1e4)
	if l.width == 16 {
		half = 1e8
	}
	value := op(VPADDQ, op(VPMULUDQ, quadword(half), l.digits), op(VPSRLQ, Imm(32), l.digits))
	positive := op(VPCMPEQQ, constant(0), l.negative)
	if !isFloat {
		return op(VPSUBQ, op3(VPXOR, positive, value), positive)
	}
	var tens []byte
	for power := uint32(1); len(tens) < 32; power *= 10 {
		tens = binary.LittleEndian.AppendUint32(tens, power)
	}
	places := op3(VPAND, quadword(uint64(l.width-1)), op(VPSUBQ, l.point, load(constant(0))))
	high := load(quadword(1))
	if l.width == 16 {
		VPBLENDVB(op(VPCMPGTQ, quadword(7), places), quadword(1e8), high, high)
	}
	divisor := op(VPMULUDQ, high, op(VPERMD, constant(tens...), places))
	toFloat := func(v VecVirtual) VecVirtual {
		const twoTo52 = 0x4330000000000000
		return op(VSUBPD, quadword(twoTo52), op3(VPOR, quadword(twoTo52), v))
	}
	return op3(VPOR, op3(VPANDN, quadword(1<<63), positive), op(VDIVPD, toFloat(divisor), toFloat(value)))
}

func load(from Mem) VecVirtual {
	v := YMM()
	VMOVDQU(from, v)
	return v
}
