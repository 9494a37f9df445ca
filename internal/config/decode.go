package config

import (
	"encoding"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"arrowfeed/internal/parse/settings"
)

// decoder fills a value from a YAML tree. Unlike the library's, it goes on
// after a fault, notes the line of every key, and can lay one mapping over another.
type decoder struct {
	problems []Problem
	lines    map[string]int // by key path
	anchors  map[string]ast.Node
	expanded map[ast.Node]bool
}

func newDecoder() *decoder {
	return &decoder{lines: map[string]int{}, anchors: map[string]ast.Node{}, expanded: map[ast.Node]bool{}}
}

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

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

func (d *decoder) collectAnchors(root ast.Node) {
	for _, node := range ast.Filter(ast.AnchorType, root) {
		anchor := node.(*ast.AnchorNode)
		name := anchor.Name.GetToken().Value
		if _, repeated := d.anchors[name]; repeated {
			d.fail(anchor, "", "the anchor &%s is defined twice; rename one", name)
		}
		d.anchors[name] = anchor.Value
	}
}

func (d *decoder) resolve(node ast.Node, path string) ast.Node {
	switch node := node.(type) {
	case *ast.AnchorNode:
		return d.resolve(node.Value, path)
	case *ast.TagNode:
		return d.resolve(node.Value, path)
	case *ast.LiteralNode:
		return d.resolve(node.Value, path)
	case *ast.AliasNode:
		name := node.Value.GetToken().Value
		if target, ok := d.anchors[name]; ok && target.Type() != ast.AliasType {
			return d.resolve(target, path)
		}
		d.fail(node, path, "there is no anchor &%s", name)
		return ast.Null(node.GetToken())
	case *ast.StringNode:
		d.expand(node, path)
	}
	return node
}

var variable = regexp.MustCompile(`\$?\$\{\w+\}`)

// expand works on parsed values, so a variable's content is never read as YAML.
func (d *decoder) expand(node *ast.StringNode, path string) {
	if d.expanded[node] {
		return
	}
	d.expanded[node] = true
	node.Value = variable.ReplaceAllStringFunc(node.Value, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		name := strings.Trim(reference, "${}")
		value, set := os.LookupEnv(name)
		if !set {
			d.fail(node, path, "the environment variable %s is not set", name)
		}
		return value
	})
}

type entry struct {
	key   string
	at    ast.Node
	value ast.Node
}

// entries lists a mapping's keys, those merged in with << first.
func (d *decoder) entries(node ast.Node, path string) []entry {
	node = d.resolve(node, path)
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		if node.Type() != ast.NullType {
			d.fail(node, path, "expected keys and values here")
		}
		return nil
	}
	if d.expanded[mapping] {
		d.fail(node, path, "this mapping merges itself")
		return nil
	}
	d.expanded[mapping] = true
	defer delete(d.expanded, mapping)
	var merged, own []entry
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			merged = append(merged, d.entries(pair.Value, path)...)
		} else {
			own = append(own, entry{pair.Key.GetToken().Value, pair.Key, pair.Value})
		}
	}
	return append(merged, own...)
}

func (d *decoder) decode(node ast.Node, path string, into reflect.Value) {
	node = d.resolve(node, path)
	switch target := into.Addr().Interface().(type) {
	case *Parsers:
		*target = d.parsers(node, path)
		return
	case *Memory:
		into = reflect.ValueOf(&target.Size).Elem()
	case *settings.Instrument: // its keys exclude each other, so none is inherited
		into.SetZero()
	case *settings.Literals:
		if node.Type() != ast.SequenceType {
			*target = settings.Literals{""}
			d.decode(node, path, into.Index(0))
			return
		}
	}
	switch into.Kind() {
	case reflect.Pointer:
		if into.IsNil() {
			into.Set(reflect.New(into.Type().Elem()))
		}
		d.decode(node, path, into.Elem())
	case reflect.Struct:
		d.fields(d.entries(node, path), path, into)
	case reflect.Slice:
		d.list(node, path, into)
	default:
		var text settings.Literal
		if text.UnmarshalYAML(node) != nil {
			d.fail(node, path, "expected one value here, not a list or a mapping")
		} else if err := setScalar(string(text), into); err != nil {
			d.fail(node, path, "%v", err)
		}
	}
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
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(into.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			fields[name] = field.Index
		}
	}
	for _, e := range entries {
		keyPath := strings.TrimPrefix(path+"."+e.key, ".")
		d.lines[keyPath] = lineOf(e.at)
		switch index, known := fields[e.key]; {
		case !known:
			d.fail(e.at, keyPath, "unknown key; the keys here are %s", strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		case !isUnset(e.value):
			d.decode(e.value, keyPath, into.FieldByIndex(index))
		case strings.HasPrefix(path, "parsers."): // takes back what `extends` gave
			into.FieldByIndex(index).SetZero()
		}
	}
}

// isUnset leaves out NULL in capitals, which is a common marker in data.
func isUnset(node ast.Node) bool {
	return node.Type() == ast.NullType && node.GetToken().Value != "NULL"
}

func setScalar(text string, into reflect.Value) error {
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *time.Duration:
		duration, err := time.ParseDuration(text)
		if err != nil || duration < 0 {
			return fmt.Errorf("%q is not a duration; write one such as 500ms, 30s or 72h", text)
		}
		*target = duration
	case *bool:
		if text == "" || yaml.Unmarshal([]byte(text), target) != nil {
			return fmt.Errorf("%q is neither true nor false", text)
		}
	case *float64:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("%q is not a number", text)
		}
		*target = number
	case *int, *int64:
		number, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
		into.SetInt(number)
	default:
		into.SetString(text)
	}
	return nil
}
