package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The ways in which a byte can be wrong after the one before it, as Keiser and
// Lemire class them. A pair is wrong if all three of its tables have one of these.
const (
	tooShort = 1 << iota
	tooLong
	overlong3
	tooLarge
	surrogate
	overlong2
	overlong4 // also too large, after F5 and above
	twoContinuations

	anyLow       = tooShort | tooLong | twoContinuations
	continuation = tooLong | overlong2 | twoContinuations
	beyond       = anyLow | tooLarge | overlong4
)

var (
	byFirstHigh = append(append(repeat(8, tooLong), repeat(4, twoContinuations)...),
		tooShort|overlong2, tooShort, tooShort|overlong3|surrogate, tooShort|tooLarge|overlong4)
	byFirstLow = append(append([]byte{anyLow | overlong3 | overlong2 | overlong4, anyLow | overlong2, anyLow, anyLow, anyLow | tooLarge},
		repeat(8, beyond)...), beyond|surrogate, beyond, beyond)
	bySecondHigh = append(append(repeat(8, tooShort), continuation|overlong3|overlong4, continuation|overlong3|tooLarge,
		continuation|surrogate|tooLarge, continuation|surrogate|tooLarge), repeat(4, tooShort)...)
)

// validUTF8 passes ASCII quickly, and from the first other byte on has no
// branch: one on ASCII is mispredicted all through text with scattered accents.
func validUTF8() {
	TEXT("validUTF8AVX2", NOSPLIT, "func(text *byte, length int) int")
	position, end, mask := argument("text"), argument("length"), GP64()
	ADDQ(position, end)
	zero := load(constant(0))
	Label("ascii")
	LEAQ(at(position, 128), mask)
	CMPQ(mask, end)
	JCC(jump("mixed"))
	least := op(VPMINSB, op(VPMINSB, at(position, 0), load(at(position, 32))), op(VPMINSB, at(position, 64), load(at(position, 96))))
	VPMOVMSKB(op(VPCMPGTB, zero, least), mask.As32())
	INCL(mask.As32())
	JNE(jump("mixed"))
	SUBQ(I8(-128), position)
	JMP(jump("ascii"))

	Label("mixed")
	wrong, nibble := load(constant(0)), load(constant(0x0f))
	firstHigh, firstLow, secondHigh := load(constant(byFirstHigh...)), load(constant(byFirstLow...)), load(constant(bySecondHigh...))
	third, fourth, top := load(constant(0xe0-0x80)), load(constant(0xf0-0x80)), load(constant(0x80))
	high := func(v VecVirtual) VecVirtual { return op3(VPAND, nibble, op(VPSRLW, Imm(4), v)) }
	Label("vector")
	before := load(at(position, -1))
	classes := op3(VPAND, op(VPSHUFB, high(before), firstHigh), op(VPSHUFB, op3(VPAND, nibble, before), firstLow))
	classes = op3(VPAND, classes, op(VPSHUFB, high(load(at(position, 0))), secondHigh))
	continues := op3(VPOR, op(VPSUBUSB, third, load(at(position, -2))), op(VPSUBUSB, fourth, load(at(position, -3))))
	VPOR(op3(VPXOR, classes, op3(VPAND, top, continues)), wrong, wrong)
	VPOR(op(VPCMPEQB, at(position, 0), zero), wrong, wrong)
	ADDQ(Imm(32), position)
	CMPQ(position, end)
	JLS(jump("vector"))

	XORL(mask.As32(), mask.As32())
	VPTEST(wrong, wrong)
	SETEQ(mask.As8())
	Store(mask, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
