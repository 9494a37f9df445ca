package json

import (
	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// limit is one that a record has passed.
type limit uint8

const (
	withinLimits limit = iota
	depthLimit
	columnLimit
	cellLimit
)

// parser puts the values of records straight into the nodes' cells.
// Its methods return where a value ends, or the complement of where it goes wrong.
type parser struct {
	lexer
	copied []copiedCell

	maxDepth, maxColumns int
	nodes                int // made so far
	padded               int // absent cells in this block
	inSample             bool
	// room is the current block's. Of that, filled is for all but absent cells.
	room       *allowance.Gauge
	filled     int
	decidedNow []*node
	passed     limit
	// trouble is why the current record must be rescued, although it is valid.
	trouble string
	maps    []string
}

// cellBytes is a cell's bounds. A node and a block each have a set, which change places.
const cellBytes = 16

// makeRoom asks for the block's cells, with so many absent ones.
func (p *parser) makeRoom(absent int) {
	const nodeBytes = 768
	p.room.Reach(p.filled + cellBytes*absent + nodeBytes*p.nodes)
}

// copiedCell is a cell whose bounds are offsets in the copies.
type copiedCell struct {
	node *node
	at   int
}

// value reads the next cell of a node.
func (p *parser) value(n *node, at, depth int) int {
	data := p.data
	var end int
	switch data[at] {
	case '"':
		if end = p.nextSpecial(at+1) + 1; data[end-1] != '"' {
			return p.escapedString(n, at)
		}
	case '{', '[':
		end = p.container(n, at, depth)
	case 'n':
		n.bounds = append(n.bounds, uint32(at-1), uint32(at))
		return skipWord(data, at, "null")
	case ' ', '\t', '\r', '\n':
		return p.value(n, skipSpace(data, at), depth)
	case 't', 'f', 'N':
		end = skipScalar(data, at)
	default:
		end = skipNumber(data, at)
	}
	if !n.decided {
		p.decide(n, schema.String)
	}
	n.bounds = append(n.bounds, uint32(at-1), uint32(end))
	return end
}

func (p *parser) escapedString(n *node, at int) int {
	if !n.decided {
		p.decide(n, schema.String)
	}
	start := len(p.copies)
	end := p.appendString(at)
	p.copied = append(p.copied, copiedCell{n, len(n.bounds)})
	n.bounds = append(n.bounds, uint32(copyBias+start-1), uint32(copyBias+len(p.copies)))
	return end
}

// copyBias keeps the bounds of a copy apart from those of an absent cell until its place is known.
const copyBias = 2 * cells.Pad

func (p *parser) decide(n *node, kind schema.Kind) {
	n.decided = true
	n.kind = kind
	p.decidedNow = append(p.decidedNow, n)
	if kind == schema.List {
		n.members = []*node{p.newNode("item")}
		n.offsets = append(n.offsets[:0], 0)
	}
}

func (p *parser) newNode(name string) *node {
	p.nodes++
	return &node{name: name, id: p.nodes - 1}
}

func (p *parser) container(n *node, at, depth int) int {
	kind := schema.Struct
	if p.data[at] == '[' {
		kind = schema.List
	}
	if !n.decided {
		p.decide(n, kind)
	}
	switch {
	case n.kind != kind || depth >= p.maxDepth:
		return p.skip(at, depth)
	case kind == schema.List:
		return p.list(n, at, depth+1)
	}
	return p.object(n, n.cellCount(), at, depth+1)
}

func (p *parser) list(n *node, at, depth int) int {
	data := p.data
	element := n.members[0]
	if len(n.offsets) <= n.cellCount() {
		n.padOffsets(n.cellCount())
	}
	at = skipSpace(data, at+1)
	if data[at] != ']' {
		for {
			if end := p.plainStringEnd(at); end > 0 && element.decided {
				element.bounds = append(element.bounds, uint32(at-1), uint32(end))
				at = end
			} else if at = p.value(element, at, depth); at < 0 {
				return at
			}
			if at = skipSpace(data, at); data[at] != ',' {
				break
			}
			at++
		}
	}
	if data[at] != ']' {
		return ^at
	}
	n.offsets = append(n.offsets, int32(element.cellCount()))
	return at + 1
}
