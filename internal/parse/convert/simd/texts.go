package simd

import (
	"bytes"

	"arrowfeed/internal/parse/cells"
)

// TextRules say which cells Texts must leave to its caller.
type TextRules struct {
	Trim       bool // those with a blank at either end
	QuotedOnly bool // those without quotes
	// Long says that cells are often over 32 bytes, which picks the faster way to copy them.
	Long bool
}

// textOptions is TextRules for the assembly. gen/ knows the order of these fields.
type textOptions struct {
	lowestEdge int // a cell that starts or ends with a lower byte is left
	quotedOnly int
	keepEmpty  int // a quoted empty cell is a value
}

// textSlack is how far past a cell's end the copy of it may write.
const textSlack = 64

// Texts copies cells without their quotes into the spare capacity of out, from
// cell `from` on, and sets ends[i] to the length of out after cell i. It stops
// at the first cell that the rules leave or that has no room, and returns its position.
func Texts(c *cells.Column, from int, rules TextRules, out *[]byte, ends []int32, state []byte) int {
	r := newRun(c, from, c.Quote, state)
	options := textOptions{asInt(rules.Trim) * (' ' + 1), asInt(rules.QuotedOnly), asInt(c.Typed)}
	text := (*out)[:cap(*out)]
	room := cap(*out) - textSlack
	_ = ends[c.Len-1] // the assembly checks no bounds
	if room < len(*out) {
		return from
	}
	stop := from
	if Vector {
		ends[from] = int32(len(*out)) // where the assembly starts to write
		if rules.Long {
			stop += texts64AVX2(&r, &ends[from], &text[0], room, &options)
		} else {
			stop += texts32AVX2(&r, &ends[from], &text[0], room, &options)
		}
	} else {
		stop = textsGo(c, from, &options, text[:len(*out):room], ends, state)
	}
	if stop > from {
		*out = text[:ends[stop-1]]
	}
	return stop
}

func textsGo(c *cells.Column, from int, options *textOptions, out []byte, ends []int32, state []byte) int {
	quote := orNoByte(c.Quote)
	data := c.Data
	for i := from; i < c.Len; i++ {
		start, end := span(c, i, quote)
		quoted := asInt(end != int(c.Bounds[i*c.Stride+1]))
		cell := data[start:end]
		if len(cell) > 0 && (int(min(data[start], data[end-1])) < options.lowestEdge || quoted < options.quotedOnly) {
			return i
		}
		if len(cell) > cap(out)-len(out) {
			return i
		}
		state[i] = byte(asInt(len(cell) > 0) | quoted&options.keepEmpty)
		for quoted != 0 {
			at := bytes.IndexByte(cell, c.Quote)
			if at < 0 {
				break
			}
			out = append(out, cell[:at+1]...)
			cell = cell[at+2:]
		}
		out = append(out, cell...)
		ends[i] = int32(len(out))
	}
	return c.Len
}
