package json

import (
	"bytes"
	"slices"
	"strings"

	"arrowfeed/internal/parse/cells"
)

// probe returns a parser over a copy of the start of a text.
func probe(head []byte, maxDepth int) *parser {
	p := &parser{maxDepth: maxDepth}
	p.setText(slices.Concat(head, make([]byte, cells.Pad)))
	return p
}

func (p *parser) end() int { return len(p.data) - cells.Pad }

// Sniff reports whether a text starts as JSON does, and not as a table whose first cell has a bracket.
func Sniff(head []byte) bool {
	const deepEnough = 8
	start := bytes.TrimLeft(head, " \t\r\n")
	// JSON under a comment or a code fence is broken JSON, and not a table.
	for bytes.HasPrefix(start, []byte("//")) || bytes.HasPrefix(start, []byte("#")) || bytes.HasPrefix(start, []byte("```")) {
		_, start, _ = bytes.Cut(start, []byte("\n"))
		start = bytes.TrimLeft(start, " \t\r\n")
	}
	if len(start) == 0 || start[0] != '{' && start[0] != '[' && !bytes.Contains(start, []byte("}\n{\"")) && !bytes.Contains(start, []byte("}\r\n{\"")) {
		return false
	}
	p := probe(start, deepEnough)
	if p.isLine(p.nextLine(0)) && p.isLine(p.nextLine(p.nextLine(0))) && p.data[p.nextLine(0)] == '{' {
		return true
	}
	switch end := p.skip(0, 0); {
	case start[0] != '{' && start[0] != '[':
		return false
	case end >= 0:
		rest, _, _ := bytes.Cut(start[end:], []byte("\n"))
		rest = bytes.TrimSpace(rest)
		next := bytes.TrimSpace(start[end:])
		return (len(rest) == 0 || !strings.ContainsRune(",;|", rune(rest[0])) || len(rest) == 1) &&
			(len(next) == 0 || bytes.Contains(start[:end], []byte(`":`)) || next[0] == '[' || next[0] == '{')
	case ^end >= p.end() || p.passed != withinLimits:
		return true
	default:
		compact := bytes.Join(bytes.Fields(start[:^end+1]), nil)
		return bytes.Contains(compact, []byte(`":`)) || bytes.HasPrefix(compact, []byte("[{")) || bytes.HasPrefix(compact, []byte("[[")) || bytes.HasPrefix(compact, []byte("{'"))
	}
}

func (p *parser) nextLine(at int) int {
	if found := bytes.IndexByte(p.data[at:], '\n'); found >= 0 {
		return skipSpace(p.data, at+found)
	}
	return p.end()
}

// isLine reports whether an object or array starts at a position, and is all that is on the rest of its line.
func (p *parser) isLine(at int) bool {
	if p.data[at] != '{' && p.data[at] != '[' {
		return false
	}
	end := p.skip(at, 0)
	return end >= 0 && !bytes.Contains(p.data[at:end], []byte("\n")) && skipSpace(p.data, end) == p.nextLine(end)
}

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
	if end >= 0 || ^end < p.end() || whole {
		// A document that is broken further on has lines that parse too, but they are indented or end with commas.
		opensDocument := skipSpace(p.data, start+1) == second && p.data[start] == '['
		o.lines = p.isLine(start) && several || end < 0 && !opensDocument && p.isLine(second) && p.data[second-1] == '\n'
	}
	if p.data[start] == '[' {
		first := p.data[skipSpace(p.data, start+1)]
		o.unwrap = first == '{' || first == ']' || !o.lines && (first == '[' || !several)
	}
	if path == nil && p.data[start] == '{' && !several && !o.lines {
		o.path = p.findRecords(start)
	}
	o.lines = o.lines && !o.unwrap && o.path == nil
	return o
}

var usualKeys = []string{"data", "records", "results", "result", "rows", "features", "value", "values", "hits", "entries", "observations"}

// findRecords returns the keys that lead to the one array of records that is plainly the document's data.
func (p *parser) findRecords(start int) []string {
	const deepest = 4
	type array struct {
		path        []string
		size, count int
	}
	var found []array
	var search func(path []string, at int) int
	search = func(path []string, at int) int {
		if p.data[at] == '{' && len(path) < deepest {
			return p.eachMember(at, func(name []byte, at int) int { return search(append(slices.Clip(path), string(name)), at) })
		}
		if p.data[at] != '[' || !strings.ContainsRune("{[]", rune(p.data[skipSpace(p.data, at+1)])) {
			return p.skip(at, len(path))
		}
		a := array{path: path}
		end := p.eachElement(at, func(at int) int { a.count++; return p.skip(at, len(path)+1) })
		if a.size = max(end, ^end) - at; a.count > 0 || slices.Contains(usualKeys, strings.ToLower(path[len(path)-1])) {
			found = append(found, a)
		}
		return end
	}
	end := search(nil, start)
	if found == nil {
		return nil
	}
	isUsual := func(a array) bool { return slices.Contains(usualKeys, strings.ToLower(a.path[len(a.path)-1])) }
	if i := slices.IndexFunc(found, isUsual); i >= 0 && !slices.ContainsFunc(found[i+1:], isUsual) &&
		!slices.ContainsFunc(found, func(a array) bool { return a.count > max(found[i].count, 1) }) {
		return found[i].path
	}
	best, all, size := slices.MaxFunc(found, func(a, b array) int { return a.size - b.size }), 0, max(end, ^end)-start
	for _, a := range found {
		all += a.size
	}
	if best.size*5 >= all*4 && (isUsual(best) || best.count > 1 && best.size*5 >= size*2 || best.size*5 >= size*4) {
		return best.path
	}
	return nil
}
