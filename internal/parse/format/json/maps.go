package json

import (
	"arrowfeed/internal/parse/cells"
)

// lateKeys is how many keys an object may gain after the sample. Past that it is being used as a map.
const lateKeys = 1000

func (p *parser) addMember(n *node, name string, position int) *node {
	const checkEvery = 512
	isRoot := n.id == 0
	count := len(n.members)
	due := count > 0 && count%checkEvery == 0
	if due && p.inSample && !n.closed && n.isMap(position+1) {
		n.closed = true
		if !isRoot {
			p.makeMap(n)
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
		p.makeMap(n)
		return nil
	}
	if n.byName == nil {
		n.byName = map[string]*node{}
	}
	member := p.newNode(name)
	n.members = append(n.members, member)
	n.byName[name] = member
	return member
}

// keepAsText makes the node's values cells of JSON text.
func (n *node) keepAsText() {
	*n = node{bounds: n.bounds, decided: true, name: n.name, id: n.id, next: n.next}
}

// makeMap gives up on making columns of a node's keys.
func (p *parser) makeMap(n *node) {
	p.maps = append(p.maps, n.name)
	n.keepAsText()
}

// reviewMaps finds the objects of the sample whose keys are data.
func (s *Source) reviewMaps(n *node, count int) {
	if n != s.root && n.isMap(count) {
		s.makeMap(n)
	}
	n.sampled = len(n.members)
	for _, member := range n.members {
		s.reviewMaps(member, member.cellCount())
	}
}

// isMap reports whether the keys of so many objects are data and not names: most are seen once, or all are rare.
func (n *node) isMap(objects int) bool {
	const fewKeys, manyKeys, fewObjects = 16, 500, 4
	keys := len(n.members)
	if keys <= fewKeys || objects < fewObjects {
		return false
	}
	once, present := 0, 0
	for _, member := range n.members {
		count := member.presentCount()
		present += count
		if count <= 1 {
			once++
		}
	}
	slots := keys * objects
	mostAreSeenOnce := once*4 > 3*keys && present*4 <= slots
	allAreRare := keys >= manyKeys && present*10 < slots
	return mostAreSeenOnce || allAreRare
}

func (n *node) presentCount() (count int) {
	for i := 0; i < len(n.bounds); i += 2 {
		if n.bounds[i] != cells.Absent {
			count++
		}
	}
	return count
}
