package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// chunk is 64 bytes of text.
type chunk struct{ low, high VecVirtual }

func loadChunk(from Mem) chunk {
	c := chunk{YMM(), YMM()}
	VMOVDQU(from, c.low)
	VMOVDQU(from.Offset(32), c.high)
	return c
}

// mask has a bit for each byte that equals the pattern's.
func (c chunk) mask(pattern VecVirtual) GPVirtual {
	low, high, equal := GP64(), GP64(), YMM()
	VPCMPEQB(c.low, pattern, equal)
	VPMOVMSKB(equal, low.As32())
	VPCMPEQB(c.high, pattern, equal)
	VPMOVMSKB(equal, high.As32())
	SHLQ(Imm(32), high)
	ORQ(high, low)
	return low
}

// prefixXOR sets each bit to the parity of the bits up to it.
func prefixXOR(mask GPVirtual, ones VecVirtual) GPVirtual {
	product, result := XMM(), GP64()
	VMOVQ(mask, product)
	VPCLMULQDQ(Imm(0), ones.AsX(), product, product)
	VMOVQ(product, result)
	return result
}

func zeroed() Mem {
	slot := AllocLocal(8)
	MOVQ(U32(0), slot)
	return slot
}

func copyOf(from Op) GPVirtual {
	r := GP64()
	MOVQ(from, r)
	return r
}

func addCount(mask GPVirtual, total Op) {
	count := GP64()
	POPCNTQ(mask, count)
	ADDQ(count, total)
}

func scan() {
	TEXT("scanAVX2", NOSPLIT, "func(data *byte, from, to int, marks *byte, index *uint32, s *byte)")
	data, position, stop := argument("data"), argument("from").(GPVirtual), spill(argument("to"))
	out, marks := argument("index"), argument("marks")
	var patterns [4]VecVirtual
	var present [6]Mem
	for i := range present {
		mark := GP64()
		MOVBLZX(at(marks, i), mark.As32())
		present[i] = spill(mark)
		if i < len(patterns) {
			patterns[i] = splatRegister(mark)
		}
	}
	delimiter, newline, quote, special := patterns[0], patterns[1], patterns[2], patterns[3]
	hasQuote, hasSpecial, dense, oftenQuoted := present[2], present[3], present[4], present[5]
	carriageReturn, ones := splat('\r'), splat(0xff)
	lineCount, recordCount, inside, closed, mayOpen := zeroed(), zeroed(), GP64(), GP64(), zeroed()
	XORL(inside.As32(), inside.As32())
	XORL(closed.As32(), closed.As32())
	INCQ(mayOpen)
	lister := newLister(out)
	JMP(jump("test"))

	Label("chunk")
	text := loadChunk(indexed(data, position, 1, 0))
	lines, separators := text.mask(newline), text.mask(delimiter)
	ORQ(lines, separators)
	quotes, quoted, bad := text.mask(quote), copyOf(inside), GP64()
	XORL(bad.As32(), bad.As32())
	touched := copyOf(quotes)
	ORQ(oftenQuoted, touched)
	ORQ(closed, touched)
	JEQ(jump("plain"))
	CMPQ(hasQuote, Imm(0))
	JEQ(jump("plain"))

	XORQ(prefixXOR(quotes, ones), quoted)
	MOVQ(quoted, inside)
	SARQ(Imm(63), inside)
	Comment("An opening quote follows a separator or a closing quote.")
	closing, before := GP64(), GP64()
	ANDNQ(quotes, quoted, closing)
	LEAQ(indexed(closed, closing, 2, 0), before)
	MOVQ(closing, closed)
	SHRQ(Imm(63), closed)
	MOVQ(mayOpen, bad)
	LEAQ(indexed(bad, separators, 2, 0), bad)
	ORQ(before, bad)
	ANDNQ(quotes, bad, bad)
	ANDQ(quoted, bad)
	Comment("A closing quote comes before a separator, a quote or CRLF.")
	ORQ(separators, quotes)
	ANDNQ(before, quotes, before)
	JEQ(jump("plain"))
	crlf := loadChunk(indexed(data, position, 1, 1)).mask(newline)
	ANDQ(text.mask(carriageReturn), crlf)
	ANDNQ(before, crlf, before)
	ORQ(before, bad)

	Label("plain")
	last := copyOf(separators)
	SHRQ(Imm(63), last)
	MOVQ(last, mayOpen)
	CMPQ(hasSpecial, Imm(0))
	JEQ(jump("ordinary"))
	ORQ(text.mask(special), bad)
	Label("ordinary")
	rest := copyOf(stop)
	SUBQ(position, rest)
	TESTQ(bad, bad)
	JNE(jump("irregular"))
	CMPQ(rest, Imm(64))
	JLT(jump("partial"))

	Label("list")
	addCount(lines, lineCount)
	ANDNQ(lines, quoted, lines)
	addCount(lines, recordCount)
	ANDNQ(separators, quoted, separators)
	CMPQ(dense, Imm(0))
	JEQ(jump("sparse"))
	lister.byTable(separators, position)
	Label("listed")
	ADDQ(Imm(64), position)
	Label("test")
	CMPQ(position, stop)
	JLT(jump("chunk"))

	result := argument("s")
	SUBQ(argument("index"), out)
	SHRQ(Imm(2), out)
	MOVQ(out, at(result, 0))
	for i, slot := range []Mem{recordCount, lineCount, stop} {
		MOVQ(copyOf(slot), at(result, 8+8*i))
	}
	VZEROUPPER()
	RET()

	Label("sparse")
	lister.byBits(separators, position, "listed")

	Label("irregular")
	TZCNTQ(bad, bad)
	CMPQ(bad, rest)
	CMOVQLT(bad, rest)
	LEAQ(indexed(position, rest, 1, 0), bad)
	MOVQ(bad, stop)
	Label("partial")
	BZHIQ(rest, separators, separators)
	BZHIQ(rest, lines, lines)
	JMP(jump("list"))
}

// lister turns the bits of a mask into positions. It writes past those that it counts.
type lister struct {
	out, positions Register
	eight          VecVirtual
}

func newLister(out Register) lister {
	data := make([]byte, 256*8)
	for b := range 256 {
		for i, rest := 0, uint8(b); rest != 0; i, rest = i+1, rest&(rest-1) {
			data[8*b+i] = byte(bits.TrailingZeros8(rest))
		}
	}
	l := lister{out, GP64(), splatLanes(8)}
	LEAQ(table("bitPositions", data), l.positions)
	return l
}

// byTable has no branch, so it costs the same for any mask.
func (l lister) byTable(mask, position GPVirtual) {
	base, found, part := YMM(), YMM(), GP64()
	VMOVD(position.As32(), base.AsX())
	VPBROADCASTD(base.AsX(), base)
	for range 8 {
		MOVBLZX(mask.As8(), part.As32())
		SHRQ(Imm(8), mask)
		VPMOVZXBD(indexed(l.positions, part, 8, 0), found)
		VPADDD(base, found, found)
		VMOVDQU(found, at(l.out, 0))
		VPADDD(l.eight, base, base)
		POPCNTL(part.As32(), part.As32())
		LEAQ(indexed(l.out, part, 4, 0), l.out)
	}
}

func (l lister) byBits(mask, position GPVirtual, done string) {
	next, found := copyOf(l.out), GP64()
	POPCNTQ(mask, found)
	LEAQ(indexed(l.out, found, 4, 0), l.out)
	Label("fourBits")
	for i := range 4 {
		TZCNTQ(mask, found)
		ADDL(position.As32(), found.As32())
		MOVL(found.As32(), at(next, 4*i))
		BLSRQ(mask, mask)
	}
	JEQ(jump(done))
	ADDQ(Imm(16), next)
	JMP(jump("fourBits"))
}
