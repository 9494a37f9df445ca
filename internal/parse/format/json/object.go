package json

import (
	"bytes"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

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
