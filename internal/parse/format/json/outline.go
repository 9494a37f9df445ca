package json

import "arrowfeed/internal/parse/settings"

// outline is how a file holds its records.
type outline struct {
	// lines says that a record that does not parse costs only its line.
	lines bool
	// unwrap says that an array at the top is a list of records, and not one record.
	unwrap bool
	path   []string
	// several says that the file has an object at the top, and then another.
	several bool
	// lone is the file's one object, if no setting says where the records are.
	lone *document
	// byColumn says that the text being read is a transposer's.
	byColumn bool
	// evenLists says that the lone object is all lists of one length, which may be columns.
	evenLists bool
}

// outlineOf looks at the start of a file, which is all of it if whole.
func outlineOf(head []byte, whole bool, path settings.Literals, maxDepth int) outline {
	p := probe(head, maxDepth)
	start := skipSpace(p.data, 0)
	end := p.skip(start, 0)
	several := end >= 0 && skipSpace(p.data, end) < p.end()
	second := p.nextLine(start)
	o := outline{path: path.Strings()}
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
	if path == nil && p.data[start] == '{' {
		o.several = several && p.data[skipSpace(p.data, end)] == '{'
		if !several && !o.lines {
			o.lone = p.survey(start, whole)
		}
	}
	o.lines = o.lines && !o.unwrap && o.path == nil
	return o
}

func (p *parser) isUnindentedLine(at int) bool { return p.isLine(at) && p.data[at-1] == '\n' }
