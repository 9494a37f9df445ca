package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func stringEnds() {
	TEXT("stringEndsAVX2", NOSPLIT, "func(text *byte, vectors int, bits *byte)")
	text, vectors, bits, mask := argument("text"), argument("vectors"), argument("bits"), GP32()
	Label("vector")
	v := load(at(text, 0))
	control := op(VPCMPEQB, v, op(VPMINUB, constant(0x1f), v))
	VPMOVMSKB(op3(VPOR, control, op3(VPOR, op(VPCMPEQB, constant('"'), v), op(VPCMPEQB, constant('\\'), v))), mask)
	MOVL(mask, at(bits, 0))
	LEAQ(at(text, 32), text)
	LEAQ(at(bits, 4), bits)
	DECQ(vectors)
	JNE(jump("vector"))
	VZEROUPPER()
	RET()
}
