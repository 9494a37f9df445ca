package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// texts copies so many bytes at a step: 32 or 64.
func texts(name string, step uint64) {
	TEXT(name, NOSPLIT, "func(r *byte, ends *int32, out *byte, room int, options *byte) int")
	l := newCellLoop()
	ends, out, room, options := l.output("ends", 4), argument("out"), spill(argument("room")), argument("options")
	lowestEdge, quotedOnly, keepEmpty := spill(copyOf(at(options, 0))), spill(copyOf(at(options, 8))), spill(copyOf(at(options, 16)))
	quote, written := splatRegister(copyOf(l.quote)), GP64()
	MOVL(ends, written.As32())

	start, length, first := l.cell()
	quoted, scratch := GP64(), GP64()
	XORL(quoted.As32(), quoted.As32())
	CMPQ(first, l.quote)
	SETEQ(quoted.As8())
	ADDQ(quoted, start)
	SUBQ(quoted, length)

	Comment("Without a branch on emptiness: is a byte at either end too low, or a quote missing?")
	MOVBLZX(l.byteAt(start, 0), first.As32())
	MOVBLZX(l.byteAt(length, -1), scratch.As32())
	SUBQ(lowestEdge, first)
	SUBQ(lowestEdge, scratch)
	ORQ(scratch, first)
	MOVQ(quoted, scratch)
	SUBQ(quotedOnly, scratch)
	ORQ(scratch, first)
	SUBQ(start, length)
	MOVQ(length, scratch)
	NEGQ(scratch)
	TESTQ(scratch, first)
	JMI(jump("stop"))
	SHRQ(Imm(63), scratch)
	MOVQ(keepEmpty, first)
	ANDQ(quoted, first)
	ORQ(first, scratch)
	MOVB(scratch.As8(), l.cellState())
	LEAQ(indexed(written, length, 1, 0), scratch)
	CMPQ(scratch, room)
	JGT(jump("stop"))
	NEGQ(quoted)

	Label("copy")
	var quotes GPVirtual
	if step == 64 {
		text := loadChunk(l.byteAt(start, 0))
		VMOVDQU(text.low, indexed(out, written, 1, 0))
		VMOVDQU(text.high, indexed(out, written, 1, 32))
		quotes = text.mask(quote)
	} else {
		text := load(l.byteAt(start, 0))
		VMOVDQU(text, indexed(out, written, 1, 0))
		quotes = GP64()
		VPMOVMSKB(op(VPCMPEQB, quote, text), quotes.As32())
	}
	ANDQ(quoted, quotes)
	CMPQ(length, Imm(step))
	JHI(jump("more"))
	BZHIQ(length, quotes, quotes)
	JNE(jump("doubled"))
	ADDQ(length, written)
	MOVL(written.As32(), ends)
	l.next()
	l.returnCount()

	Label("more")
	TESTQ(quotes, quotes)
	JNE(jump("doubled"))
	ADDQ(Imm(step), start)
	ADDQ(Imm(step), written)
	SUBQ(Imm(step), length)
	JMP(jump("copy"))

	Label("doubled")
	TZCNTQ(quotes, quotes)
	LEAQ(indexed(written, quotes, 1, 1), written)
	ADDQ(Imm(2), quotes)
	ADDQ(quotes, start)
	SUBQ(quotes, length)
	JPL(jump("copy"))
	JMP(jump("stop"))
}
