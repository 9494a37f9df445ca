// Package decode fills settings from YAML: a configuration file, or the
// assignments of --set. A value means the same in both, except that only a
// file may name environment variables.
//
// Unlike the YAML library's decoder, it goes on after a fault, knows the line
// of every key, and can lay one mapping over another.
package decode

import (
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"arrowfeed/internal/parse/settings"
)

// Problem is one fault in a configuration.
type Problem struct {
	Line    int    `json:"line"`
	Key     string `json:"key"`
	Message string `json:"message"`
}

type decoder struct {
	problems []Problem
	lines    map[string]int // by key path
	anchors  map[string]ast.Node
	// merging holds the mappings whose entries are being listed, to catch one that merges itself.
	merging map[ast.Node]bool
	// expands says that ${NAME} stands for a variable. Aliases share nodes, so expanded holds those that are done.
	expands  bool
	expanded map[ast.Node]bool
	// inParser says that a null takes back an inherited value. Elsewhere it leaves the default.
	inParser bool
}

func newDecoder() *decoder {
	return &decoder{
		lines:    map[string]int{},
		anchors:  map[string]ast.Node{},
		merging:  map[ast.Node]bool{},
		expanded: map[ast.Node]bool{},
	}
}

func (d *decoder) fail(at ast.Node, path, format string, args ...any) {
	d.add(Problem{lineOf(at), path, fmt.Sprintf(format, args...)})
}

// add keeps one problem for a key, and one for a line that several parsers inherit.
func (d *decoder) add(p Problem) {
	known := func(q Problem) bool { return q.Line == p.Line && (q.Key == p.Key || q.Message == p.Message) }
	if !slices.ContainsFunc(d.problems, known) {
		d.problems = append(d.problems, p)
	}
}

func (d *decoder) decode(node ast.Node, path string, into reflect.Value) {
	node = d.resolve(node, path)
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		d.scalar(node, path, into)
		return
	case *Parsers:
		*target = d.parsers(node, path)
		return
	case *settings.Instrument: // its keys exclude each other, so none is inherited
		into.SetZero()
	case *settings.Literals:
		if node.Type() != ast.SequenceType {
			*target = settings.Literals{""}
			d.scalar(node, path, into.Index(0))
			return
		}
	}
	switch into.Kind() {
	case reflect.Pointer:
		d.pointer(node, path, into)
	case reflect.Struct:
		d.fields(d.entries(node, path), path, into)
	case reflect.Slice:
		d.list(node, path, into)
	default:
		d.scalar(node, path, into)
	}
}

// pointer decodes into a copy, because other parsers may share what it points to.
func (d *decoder) pointer(node ast.Node, path string, into reflect.Value) {
	own := reflect.New(into.Type().Elem())
	if !into.IsNil() {
		own.Elem().Set(into.Elem())
	}
	d.decode(node, path, own.Elem())
	into.Set(own)
}

func (d *decoder) list(node ast.Node, path string, into reflect.Value) {
	sequence, ok := node.(*ast.SequenceNode)
	if !ok {
		d.fail(node, path, "expected a list here, such as [a, b]")
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(sequence.Values), len(sequence.Values)))
	for i, item := range sequence.Values {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		d.lines[itemPath] = lineOf(item)
		d.decode(item, itemPath, into.Index(i))
	}
}

func (d *decoder) fields(entries []entry, path string, into reflect.Value) {
	fields := fieldsByKey(into.Type())
	for _, e := range entries {
		keyPath := strings.TrimPrefix(path+"."+e.key, ".")
		d.lines[keyPath] = lineOf(e.at)
		index, known := fields[e.key]
		switch {
		case !known:
			keys := slices.Sorted(maps.Keys(fields))
			d.fail(e.at, keyPath, "unknown key; the keys here are %s", strings.Join(keys, ", "))
		case !isUnset(e.value):
			d.decode(e.value, keyPath, into.FieldByIndex(index))
		case d.inParser:
			into.FieldByIndex(index).SetZero()
		}
	}
}

func fieldsByKey(structure reflect.Type) map[string][]int {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(structure) {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if key != "" && key != "-" {
			fields[key] = field.Index
		}
	}
	return fields
}

// isUnset leaves out NULL and Null, which are common markers in data.
func isUnset(node ast.Node) bool {
	return node.Type() == ast.NullType && !slices.Contains([]string{"NULL", "Null"}, node.GetToken().Value)
}
