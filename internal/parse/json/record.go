package json

import (
	"bytes"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// lateKeys is how many keys an object may gain after the sample. Past that it is being used as a map.
const lateKeys = 1000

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
	decidedNow           []*node
	passed               limit
	// trouble is why the current record must be rescued, although it is valid.
	trouble string
	maps    []string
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
	n.decided, n.kind, p.decidedNow = true, kind, append(p.decidedNow, n)
	if kind == schema.List {
		n.members, n.offsets = []*node{p.newNode("item")}, append(n.offsets[:0], 0)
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
	data, element := p.data, n.members[0]
	if len(n.offsets) <= n.cellCount() {
		n.padOffsets(n.cellCount())
	}
	if at = skipSpace(data, at+1); data[at] != ']' {
		for {
			if end := p.plainStringEnd(at); end > 0 && element.decided {
				element.bounds, at = append(element.bounds, uint32(at-1), uint32(end)), end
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

// object reads the members of the object that is a node's cell at a position.
func (p *parser) object(n *node, position, at, depth int) int {
	data, g, opener := p.data, &n.first, byte('{')
	for ; ; opener = ',' {
		if next, after := p.knownScalars(n, g, position, at, opener); after != at {
			g, at, opener = next, after, ','
		}
		member := g.member
		switch {
		case g.matches(data, at) && (g.length <= 16 || bytes.HasPrefix(data[at:], g.text)):
			at += g.length
		case opener == ',' && data[at] == '}':
			return at + 1
		default:
			var closed bool
			if member, at, closed = p.key(n, g, position, at, opener); closed || at < 0 {
				return at
			}
		}
		if member == nil || len(member.bounds) != 2*position && !p.catchUp(member, position) {
			at = p.skip(at, depth)
		} else {
			at = p.value(member, at, depth)
		}
		if at < 0 {
			return at
		}
		if member != nil && n.kind == schema.Struct {
			g = &member.next
		} else {
			g = new(guess)
		}
	}
}

// knownScalars takes members for as long as they are plain strings and numbers under keys that have been seen.
func (p *parser) knownScalars(n *node, g *guess, position, at int, opener byte) (*guess, int) {
	data := p.data
	for {
		member, start := g.member, at+g.length
		if !g.matches(data, at) || g.length > 16 {
			if member, start = p.knownKey(n, at, opener); member == nil {
				break
			}
			// Where keys come and go, a guess is not worth keeping up.
			if n.misses++; n.misses%8 == 0 && g.member != member {
				g.remember(data, at, start, member)
			}
		}
		var end int
		if first := data[start]; first == '"' {
			if end = p.nextSpecial(start+1) + 1; data[end-1] != '"' {
				break
			}
		} else if end = skipDigits(data, start); end == start || first == '0' && end > start+1 {
			break
		} else if point := end; data[point] == '.' {
			if end = skipDigits(data, point+1); end == point+1 {
				break
			}
		}
		if len(member.bounds) < 2*position && p.padded < cells.MaxCells {
			p.padded += position - member.cellCount()
			member.pad(position)
		}
		bounds := member.bounds
		if len(bounds) != 2*position || cap(bounds) < len(bounds)+2 || data[end]|0x20 == 'e' || !member.decided {
			break
		}
		member.bounds = member.bounds[:len(bounds)+2]
		pair := member.bounds[len(bounds):]
		pair[0], pair[1] = uint32(start-1), uint32(end)
		g, at, opener = &member.next, end, ','
	}
	return g, at
}

// knownKey reads a key that has no escapes, and returns its member and where its value starts.
func (p *parser) knownKey(n *node, at int, opener byte) (*node, int) {
	data := p.data
	if data[at] != opener {
		return nil, 0
	}
	if at++; data[at] == ' ' {
		at++
	}
	end := p.plainStringEnd(at)
	if end == 0 || data[end] != ':' {
		return nil, 0
	}
	return n.find(data[at+1 : end-1]), skipSpace(data, end+1)
}

// catchUp readies a member for its cell at a position, and reports false if it has that cell already.
func (p *parser) catchUp(member *node, position int) bool {
	if member.cellCount() > position {
		p.trouble = "the key " + member.name + " is repeated, and its first value was kept"
		return false
	}
	if p.padded += position - member.cellCount(); p.padded > 8*cells.MaxCells {
		p.passed = cellLimit
		return false
	}
	member.pad(position)
	return true
}

// key reads from a brace or comma to a value, or past the object's end. The member is nil for a value to skip.
func (p *parser) key(n *node, g *guess, position, from int, opener byte) (member *node, at int, closed bool) {
	data := p.data
	name, at, closed := p.keyName(from, opener)
	if closed || at < 0 || n.kind != schema.Struct {
		return nil, at, closed
	}
	if member = n.find(name); member == nil {
		member = p.addMember(n, string(name), position)
	}
	if member != nil && !p.halfPair {
		g.remember(data, from, at, member)
	}
	return member, at, false
}

// keyName returns a name that is valid until more is copied, and has eight readable bytes.
func (p *parser) keyName(at int, opener byte) (name []byte, value int, closed bool) {
	data := p.data
	if at = skipSpace(data, at); data[at] == '}' && opener == ',' {
		return nil, at + 1, true
	} else if data[at] != opener {
		return nil, ^at, false
	}
	if at = skipSpace(data, at+1); data[at] == '}' && opener == '{' {
		return nil, at + 1, true
	} else if data[at] != '"' {
		return nil, ^at, false
	}
	end := p.nextSpecial(at+1) + 1
	if name = data[at+1 : end-1]; data[end-1] != '"' {
		kept := len(p.copies)
		if end = p.appendString(at); end < 0 {
			return nil, end, false
		}
		var scratch []byte
		name, _ = cells.Unquote(p.copies[kept:], '"', &scratch)
		name, p.copies = append(make([]byte, 0, len(name)+8), name...), p.copies[:kept]
	}
	if at = skipSpace(data, end); data[at] != ':' {
		return nil, ^at, false
	}
	return name, skipSpace(data, at+1), false
}

func (p *parser) addMember(n *node, name string, position int) *node {
	const checkEvery = 512
	isRoot, count := n.id == 0, len(n.members)
	if p.inSample && !n.closed && count > 0 && count%checkEvery == 0 && n.isMap(position+1) {
		if n.closed = true; !isRoot {
			p.maps = append(p.maps, n.name)
			n.keepAsText()
			return nil
		}
	}
	switch {
	case n.closed, !p.inSample && count >= n.sampled+lateKeys:
		p.trouble = "its keys keep changing, so " + name + " was not made a column"
		return nil
	case p.nodes > p.maxColumns && (isRoot || !p.inSample || position > 0):
		p.passed = columnLimit
		return nil
	case p.nodes > p.maxColumns:
		p.maps = append(p.maps, n.name)
		n.keepAsText()
		return nil
	}
	if n.byName == nil {
		n.byName = map[string]*node{}
	}
	member := p.newNode(name)
	n.members, n.byName[name] = append(n.members, member), member
	return member
}

// skip checks a value and keeps nothing of it.
func (p *parser) skip(at, depth int) int {
	data := p.data
	switch at = skipSpace(data, at); {
	case data[at] == '"':
		return p.skipString(at)
	case data[at] != '{' && data[at] != '[':
		return skipScalar(data, at)
	case depth >= p.maxDepth:
		p.passed = depthLimit
		return ^at
	case data[at] == '[':
		return p.eachElement(at, func(at int) int { return p.skip(at, depth+1) })
	}
	return p.eachMember(at, func(_ []byte, at int) int { return p.skip(at, depth+1) })
}

// eachElement calls read at the start of each element of an array.
func (p *parser) eachElement(at int, read func(at int) int) int {
	data := p.data
	if at = skipSpace(data, at+1); data[at] == ']' {
		return at + 1
	}
	for {
		if at = read(at); at < 0 {
			return at
		}
		switch at = skipSpace(data, at); data[at] {
		case ']':
			return at + 1
		case ',':
			at = skipSpace(data, at+1)
		default:
			return ^at
		}
	}
}

// eachMember calls read at the start of each value of an object.
func (p *parser) eachMember(at int, read func(name []byte, at int) int) int {
	for opener := byte('{'); at >= 0; opener = ',' {
		name, value, closed := p.keyName(at, opener)
		if closed || value < 0 {
			return value
		}
		at = read(name, value)
	}
	return at
}
