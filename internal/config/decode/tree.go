package decode

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

// read returns the root of a text's one document, or nil if it is empty. It reports whether the text is YAML.
func (d *decoder) read(text []byte, path string) (root ast.Node, ok bool) {
	file, err := parser.ParseBytes(text, 0)
	if err != nil {
		d.add(syntaxProblem(err, path))
		return nil, false
	}
	for _, document := range file.Docs {
		switch {
		case document.Body == nil || document.Body.Type() == ast.DirectiveType:
		case root != nil:
			d.fail(document.Body, path, "a second YAML document starts here; put everything in one")
		default:
			root = document.Body
			d.collectAnchors(root, path)
		}
	}
	return root, true
}

// syntaxProblem leaves out the lines that the library's own message quotes, which may hold a secret.
func syntaxProblem(err error, path string) Problem {
	problem := Problem{Line: 1, Key: path, Message: "this is not valid YAML"}
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		problem.Line = syntax.GetToken().Position.Line
		problem.Message += ": " + syntax.GetMessage()
	}
	return problem
}

func (d *decoder) collectAnchors(root ast.Node, path string) {
	for _, node := range ast.Filter(ast.AnchorType, root) {
		anchor := node.(*ast.AnchorNode)
		name := anchor.Name.GetToken().Value
		if _, repeated := d.anchors[name]; repeated {
			d.fail(anchor, path, "the anchor &%s is defined twice; rename one", name)
		}
		d.anchors[name] = anchor.Value
	}
}

// resolve returns the value that a node stands for.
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
	if !d.expands || d.expanded[node] {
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

// entries lists a mapping's keys, weakest first: those merged in with <<, and then its own.
func (d *decoder) entries(node ast.Node, path string) []entry {
	node = d.resolve(node, path)
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		if !isUnset(node) {
			d.fail(node, path, "expected keys and values here")
		}
		return nil
	}
	if d.merging[mapping] {
		d.fail(node, path, "this mapping merges itself")
		return nil
	}
	d.merging[mapping] = true
	defer delete(d.merging, mapping)
	var merged, own []entry
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			merged = append(merged, d.merged(pair.Value, path)...)
		} else {
			own = append(own, entry{pair.Key.GetToken().Value, pair.Key, pair.Value})
		}
	}
	return append(merged, own...)
}

// merged lists the keys that << brings in. In a list of mappings, YAML lets the earlier one win.
func (d *decoder) merged(node ast.Node, path string) []entry {
	sequence, ok := d.resolve(node, path).(*ast.SequenceNode)
	if !ok {
		return d.entries(node, path)
	}
	var all []entry
	for _, mapping := range slices.Backward(sequence.Values) {
		all = append(all, d.entries(mapping, path)...)
	}
	return all
}
