package json

import (
	"slices"
	"strings"
)

// outline is how a file holds its records.
type outline struct {
	// lines says that a record that does not parse costs only its line.
	lines bool
	// unwrap says that an array at the top is a list of records, and not one record.
	unwrap bool
	path   []string
}

// outlineOf looks at the start of a file, which is all of it if whole.
func outlineOf(head []byte, whole bool, path []string, maxDepth int) outline {
	p := probe(head, maxDepth)
	start := skipSpace(p.data, 0)
	end := p.skip(start, 0)
	several := end >= 0 && skipSpace(p.data, end) < p.end()
	second := p.nextLine(start)
	o := outline{path: path}
	if runsPastHead := end < 0 && ^end >= p.end() && !whole; !runsPastHead {
		opensDocument := skipSpace(p.data, start+1) == second && p.data[start] == '['
		firstIsBroken := end < 0 && !opensDocument
		// A document that is broken further on has lines that parse too, but they are indented or end with commas.
		o.lines = p.isLine(start) && several || firstIsBroken && p.isUnindentedLine(second)
	}
	if p.data[start] == '[' {
		first := p.data[skipSpace(p.data, start+1)]
		ofObjects := first == '{' || first == ']'
		o.unwrap = ofObjects || !o.lines && (first == '[' || !several)
	}
	if path == nil && p.data[start] == '{' && !several && !o.lines {
		o.path = p.findRecords(start)
	}
	o.lines = o.lines && !o.unwrap && o.path == nil
	return o
}

func (p *parser) isUnindentedLine(at int) bool { return p.isLine(at) && p.data[at-1] == '\n' }

var usualKeys = []string{"data", "records", "results", "result", "rows", "features", "value", "values", "hits", "entries", "observations"}

// candidate is an array in a document that may hold its records.
type candidate struct {
	path        []string
	size, count int // in bytes, and in elements
}

func (c candidate) hasUsualKey() bool {
	return slices.Contains(usualKeys, strings.ToLower(c.path[len(c.path)-1]))
}

// findRecords returns the keys that lead to the one array of records that is plainly the document's data.
func (p *parser) findRecords(start int) []string {
	var found []candidate
	end := p.findCandidates(&found, nil, start)
	if found == nil {
		return nil
	}
	if path := byUsualKey(found); path != nil {
		return path
	}
	return bySize(found, reach(end)-start)
}

// reach is how far a value was read, whether or not it went wrong there.
func reach(end int) int { return max(end, ^end) }

// findCandidates reads a value, and adds the arrays of objects or arrays that are not far into it.
func (p *parser) findCandidates(found *[]candidate, path []string, at int) int {
	const deepest = 4
	if p.data[at] == '{' && len(path) < deepest {
		return p.eachMember(at, func(name []byte, at int) int {
			return p.findCandidates(found, append(slices.Clip(path), string(name)), at)
		})
	}
	if p.data[at] != '[' || !strings.ContainsRune("{[]", rune(p.data[skipSpace(p.data, at+1)])) {
		return p.skip(at, len(path))
	}
	c := candidate{path: path}
	end := p.eachElement(at, func(at int) int {
		c.count++
		return p.skip(at, len(path)+1)
	})
	c.size = reach(end) - at
	if c.count > 0 || c.hasUsualKey() {
		*found = append(*found, c)
	}
	return end
}

// byUsualKey chooses the only array that has a usual key, unless another has more elements.
func byUsualKey(found []candidate) []string {
	i := slices.IndexFunc(found, candidate.hasUsualKey)
	if i < 0 || slices.ContainsFunc(found[i+1:], candidate.hasUsualKey) {
		return nil
	}
	hasMore := func(c candidate) bool { return c.count > max(found[i].count, 1) }
	if slices.ContainsFunc(found, hasMore) {
		return nil
	}
	return found[i].path
}

// bySize chooses an array that dwarfs the others, if its key or its share of the document says that it is the data.
func bySize(found []candidate, documentSize int) []string {
	best := slices.MaxFunc(found, func(a, b candidate) int { return a.size - b.size })
	all := 0
	for _, c := range found {
		all += c.size
	}
	fills := func(percent, size int) bool { return best.size*100 >= size*percent }
	if !fills(80, all) {
		return nil
	}
	if best.hasUsualKey() || fills(80, documentSize) || best.count > 1 && fills(40, documentSize) {
		return best.path
	}
	return nil
}
