package json

import (
	"bytes"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// object reads the members of the object that is a node's cell at a position.
func (p *parser) object(n *node, position, at, depth int) int {
	data := p.data
	g := &n.first
	opener := byte('{')
	for ; ; opener = ',' {
		if next, after := p.knownScalars(n, g, position, at, opener); after != at {
			g = next
			at = after
			opener = ','
		}
		member := g.member
		switch {
		case g.matches(data, at) && (g.length <= guessBytes || bytes.HasPrefix(data[at:], g.text)):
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
		member := g.member
		start := at + g.length
		if !g.matches(data, at) || g.length > guessBytes {
			if member, start = p.knownKey(n, at, opener); member == nil {
				break
			}
			// Where keys come and go, a guess is not worth keeping up.
			n.misses++
			if n.misses%8 == 0 && g.member != member {
				g.remember(data, at, start, member)
			}
		}
		var end int
		if first := data[start]; first == '"' {
			end = p.nextSpecial(start+1) + 1
			if data[end-1] != '"' {
				break
			}
		} else {
			end = skipDigits(data, start)
			if end == start || first == '0' && end > start+1 {
				break
			}
			if point := end; data[point] == '.' {
				end = skipDigits(data, point+1)
				if end == point+1 {
					break
				}
			}
		}
		if len(member.bounds) < 2*position && p.padded < cells.MaxCells {
			p.padded += position - member.cellCount()
			member.pad(position)
		}
		bounds := member.bounds
		// The caller takes the rare cases: a repeated key, a full slice, an exponent, a first value.
		if len(bounds) != 2*position || cap(bounds) < len(bounds)+2 {
			break
		}
		if data[end]|0x20 == 'e' || !member.decided {
			break
		}
		member.bounds = member.bounds[:len(bounds)+2]
		pair := member.bounds[len(bounds):]
		pair[0], pair[1] = uint32(start-1), uint32(end)
		g = &member.next
		at = end
		opener = ','
	}
	return g, at
}

// knownKey reads a key that has no escapes, and returns its member and where its value starts.
func (p *parser) knownKey(n *node, at int, opener byte) (*node, int) {
	data := p.data
	if data[at] != opener {
		return nil, 0
	}
	at++
	if data[at] == ' ' {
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
	p.padded += position - member.cellCount()
	if p.padded > 8*cells.MaxCells {
		p.passed = cellLimit
		return false
	}
	p.makeRoom(p.padded)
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
	at = skipSpace(data, at)
	if data[at] == '}' && opener == ',' {
		return nil, at + 1, true
	}
	if data[at] != opener {
		return nil, ^at, false
	}
	at = skipSpace(data, at+1)
	if data[at] == '}' && opener == '{' {
		return nil, at + 1, true
	}
	if data[at] != '"' {
		return nil, ^at, false
	}
	end := p.nextSpecial(at+1) + 1
	name = data[at+1 : end-1]
	if data[end-1] != '"' {
		kept := len(p.copies)
		if end = p.appendString(at); end < 0 {
			return nil, end, false
		}
		var scratch []byte
		name, _ = cells.Unquote(p.copies[kept:], '"', &scratch)
		name = append(make([]byte, 0, len(name)+8), name...)
		p.copies = p.copies[:kept]
	}
	if at = skipSpace(data, end); data[at] != ':' {
		return nil, ^at, false
	}
	return name, skipSpace(data, at+1), false
}
