package json

import (
	"bytes"
	"slices"
	"strings"

	"arrowfeed/internal/schema"
)

// document is what the start of a file shows of its one object.
type document struct {
	keys  []string // its own
	lists []list
	// openers has the first byte of each value that is not far in, by pathKey.
	openers map[string]byte
	size    int
	// cut says that it goes on past what was looked at.
	cut bool
}

// list is an array of objects or arrays, which may hold a document's records.
type list struct {
	path        []string
	size, count int // in bytes, and in elements
	// alone says that no object on its path has another key.
	alone bool
	// keys name the columns that its first elements would make.
	keys []string
}

func pathKey(path []string) string { return strings.Join(path, "\x00") }

// survey reads the object at a position in the start of a file, which is all of the file if whole.
func (p *parser) survey(start int, whole bool) *document {
	d := &document{openers: map[string]byte{}}
	end := p.surveyValue(d, nil, start)
	d.size = reach(end) - start
	d.cut = end < 0 && ^end >= p.end() && !whole
	return d
}

// reach is how far a value was read, whether or not it went wrong there.
func reach(end int) int { return max(end, ^end) }

func (p *parser) surveyValue(d *document, path []string, at int) int {
	const deepest = 4
	d.openers[pathKey(path)] = p.data[at]
	switch {
	case p.data[at] == '{' && len(path) < deepest:
		return p.surveyObject(d, path, at)
	case p.data[at] == '[' && strings.ContainsRune("{[]", rune(p.data[skipSpace(p.data, at+1)])):
		return p.surveyList(d, path, at)
	}
	return p.skip(at, len(path))
}

func (p *parser) surveyObject(d *document, path []string, at int) int {
	var keys []string
	before := len(d.lists)
	end := p.eachMember(at, func(name []byte, at int) int {
		key := string(name)
		keys = append(keys, key)
		return p.surveyValue(d, append(slices.Clip(path), key), at)
	})
	for i := before; i < len(d.lists) && len(keys) > 1; i++ {
		d.lists[i].alone = false
	}
	if path == nil {
		d.keys = keys
	}
	return end
}

func (p *parser) surveyList(d *document, path []string, at int) int {
	const elementsToName = 8
	l := list{path: path, alone: true}
	end := p.eachElement(at, func(at int) int {
		l.count++
		if l.count > elementsToName {
			return p.skip(at, len(path)+1)
		}
		return p.appendKeys(&l.keys, at, len(path)+1)
	})
	l.size = reach(end) - at
	d.lists = append(d.lists, l)
	return end
}

// appendKeys reads a record for the names of its columns. An array's are its positions, or its texts if it is a header.
func (p *parser) appendKeys(keys *[]string, at, depth int) int {
	switch p.data[at] {
	case '{':
		return p.eachMember(at, func(name []byte, at int) int {
			*keys = append(*keys, string(name))
			return p.skip(at, depth+1)
		})
	case '[':
		position := 0
		return p.eachElement(at, func(at int) int {
			*keys = append(*keys, schema.Unnamed(position))
			position++
			if end := p.plainStringEnd(at); end > 0 {
				*keys = append(*keys, string(bytes.TrimSpace(p.data[at+1:end-1])))
			}
			return p.skip(at, depth+1)
		})
	}
	return p.skip(at, depth)
}

// listAt returns the list at a path, or nil.
func (d *document) listAt(path []string) *list {
	return first(d.lists, func(l list) bool { return slices.Equal(l.path, path) })
}

func first(lists []list, fits func(list) bool) *list {
	if at := slices.IndexFunc(lists, fits); at >= 0 {
		return &lists[at]
	}
	return nil
}
