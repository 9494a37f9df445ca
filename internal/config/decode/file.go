package decode

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"arrowfeed/internal/base/problem"
)

// File lays a configuration file over a value, and then validates that.
// It returns the faults of both steps, in the order of the file.
func File[T any](text []byte, into *T, validate func(*T) problem.List) []Problem {
	d := newDecoder()
	d.expands = true
	root, ok := d.read(text, "")
	if !ok {
		return d.problems
	}
	if root != nil {
		d.decode(root, "", reflect.ValueOf(into).Elem())
	}
	for _, p := range validate(into) {
		d.add(Problem{d.nearestLine(p.Key), p.Key, p.Message})
	}
	slices.SortStableFunc(d.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return d.problems
}

// nearestLine is the line of a key, or of the nearest key above it that the file has.
func (d *decoder) nearestLine(path string) int {
	for path != "" && d.lines[path] == 0 {
		parentEnd := max(strings.LastIndexAny(path, ".["), 0)
		path = path[:parentEnd]
	}
	return max(d.lines[path], 1)
}
