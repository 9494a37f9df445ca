package parquet

import (
	"fmt"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"arrowfeed/internal/schema"
)

// node is a column, a member of a struct or the element of a list.
type node struct {
	name, sourceName string
	kind             schema.Kind // List or Struct, if it has members
	members          []*node
	// leaf is its own column, or the first below it, whose levels show its shape.
	leaf *leaf
	position

	arrowType arrow.DataType
	slots     slots
}

// position is the levels that a node has.
type position struct {
	// A level gives the node a slot if it repeats no deeper than repetition, and is defined as far as present.
	repetition, present byte
	// defined is how far that must be for the slot not to be null.
	defined byte
	depth   int
	path    string
}

// inList is the position of the elements of a list that is at p.
func (p position) inList() position {
	p.repetition++
	p.defined++
	p.present = p.defined
	return p
}

// planter makes nodes of a schema's elements, which are listed depth first.
type planter struct {
	reader *Reader
	rest   []format.SchemaElement
}

func badSchema() error { return damaged("its schema makes no sense") }

func (r *Reader) plant(elements []format.SchemaElement) (err error) {
	if len(elements) == 0 {
		return badSchema()
	}
	p := planter{reader: r, rest: elements[1:]}
	if r.columns, err = p.members(&elements[0], position{}); err == nil && len(p.rest) > 0 {
		return badSchema()
	}
	return err
}

func (p *planter) members(group *format.SchemaElement, at position) (members []*node, err error) {
	var namer schema.Namer
	for range group.NumChildren.V {
		member, err := p.field(at)
		if err != nil {
			return nil, err
		}
		namer.Reserve(member.sourceName)
		members = append(members, member)
	}
	for _, member := range members {
		member.name = namer.Next(member.sourceName)
	}
	return members, nil
}

// next takes an element, and moves a position down to it.
func (p *planter) next(at *position) (*format.SchemaElement, error) {
	const deepest = 120 // each may add two to a level, which is a byte
	if len(p.rest) == 0 || uint32(p.rest[0].RepetitionType.V) > uint32(format.Repeated) {
		return nil, badSchema()
	}
	if most := min(p.reader.options.Limits.MaxDepth, deepest); at.depth >= most {
		return nil, unsupported(fmt.Sprintf("columns nested more than %d deep", most), "flatten them, or raise `max_depth`")
	}
	element := &p.rest[0]
	p.rest = p.rest[1:]
	at.depth++
	at.path = strings.TrimPrefix(at.path+"."+element.Name, ".")
	return element, nil
}

func (p *planter) field(at position) (n *node, err error) {
	element, err := p.next(&at)
	if err != nil {
		return nil, err
	}
	if element.RepetitionType.V == format.Optional {
		at.defined++
	}
	if element.RepetitionType.V == format.Repeated {
		n, err = p.value(element, at.inList())
		n = listOf(n, at)
	} else {
		n, err = p.value(element, at)
	}
	if err != nil {
		return nil, err
	}
	n.sourceName = strings.ToValidUTF8(strings.Clone(element.Name), "\ufffd")
	return n, nil
}

func listOf(element *node, at position) *node {
	if element == nil {
		return nil
	}
	element.name, element.sourceName = "item", "item"
	return &node{kind: schema.List, members: []*node{element}, leaf: element.leaf, position: at}
}

// value makes the node for what an element holds, whether or not it repeats.
func (p *planter) value(element *format.SchemaElement, at position) (*node, error) {
	switch {
	case element.NumChildren.V <= 0:
		return p.leaf(element, at)
	case isListOrMap(element) && element.NumChildren.V == 1 && len(p.rest) > 0 && p.rest[0].RepetitionType.V == format.Repeated:
		item, err := p.item(element, at.inList())
		return listOf(item, at), err
	}
	members, err := p.members(element, at)
	if err != nil {
		return nil, err
	}
	return &node{kind: schema.Struct, members: members, leaf: members[0].leaf, position: at}, nil
}

// item reads the repeated element of a list or map. In the older layouts that is the item itself, and not a wrapper.
func (p *planter) item(list *format.SchemaElement, at position) (*node, error) {
	repeated, err := p.next(&at)
	if err != nil {
		return nil, err
	}
	namedAsItem := repeated.Name == "array" || repeated.Name == list.Name+"_tuple"
	holdsRepeated := len(p.rest) > 0 && p.rest[0].RepetitionType.V == format.Repeated
	if repeated.NumChildren.V != 1 || namedAsItem || holdsRepeated {
		return p.value(repeated, at)
	}
	return p.field(at)
}

func isListOrMap(element *format.SchemaElement) bool {
	switch element.LogicalType.Value.(type) {
	case *format.ListType, *format.MapType:
		return true
	}
	converted := element.ConvertedType.V
	return converted == deprecated.List || converted == deprecated.Map || converted == deprecated.MapKeyValue
}

var plainWidths = map[format.Type]int{
	format.Boolean: 0, format.Int32: 4, format.Int64: 8, format.Int96: 12, format.Float: 4, format.Double: 8, format.ByteArray: 0,
}

func (p *planter) leaf(element *format.SchemaElement, at position) (*node, error) {
	r := p.reader
	width, known := plainWidths[element.Type.V]
	if element.Type.V == format.FixedLenByteArray {
		width = int(element.TypeLength.V)
		known = width > 0
	}
	if !known || !element.Type.Valid {
		return nil, badSchema()
	}
	if most := r.options.Limits.MaxColumns; len(r.leaves) == most {
		return nil, unsupported(fmt.Sprintf("more than %d columns", most), "raise `max_columns`")
	}
	l := &leaf{reader: r}
	l.descriptor = descriptor{path: at.path, element: element, physical: element.Type.V, width: width, maxRepetition: at.repetition, maxDefinition: at.defined}
	l.chunk.reader = r
	l.values.reset()
	r.leaves = append(r.leaves, l)
	return &node{leaf: l, position: at}, nil
}

func fieldsOf(nodes []*node) (fields schema.Schema) {
	for _, n := range nodes {
		fields = append(fields, n.field())
	}
	return fields
}

func (n *node) field() schema.Field {
	field := schema.Field{Name: n.name, Type: schema.Type{Kind: n.kind}, Fields: fieldsOf(n.members)}
	if n.members == nil {
		field.Type = n.leaf.target.Type
		field.Open = n.leaf.target.blank
	}
	if n.name != n.sourceName {
		field.SourceName = new(n.sourceName)
	}
	return field
}
