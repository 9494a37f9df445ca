package json

// skip checks a value and keeps nothing of it.
func (p *parser) skip(at, depth int) int {
	data := p.data
	switch at = skipSpace(data, at); {
	case data[at] == '"':
		return p.skipString(at)
	case !isOpener(data[at]):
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
