package typed

import (
	"cmp"

	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
)

// declare gives the columns their names and units. It returns the declarations that take a conversion, by the new names.
func (t *Table) declare(s settings.Parser, rules *infer.Rules) map[string]infer.Declaration {
	var namer schema.Namer
	for _, field := range t.own {
		namer.Reserve(field.Name)
		namer.Next(field.Name)
	}
	declared := make([]infer.Declaration, len(t.own))
	byName := infer.Declarations(s.Columns)
	var names []string
	for _, column := range s.Columns {
		names = append(names, string(column.Name))
	}
	for i, place := range t.own.Match(names) {
		if place >= 0 {
			declared[place] = byName[names[i]]
		}
	}
	converted := map[string]infer.Declaration{}
	for i, d := range declared {
		field := &t.own[i]
		field.Unit = d.Unit
		if d.Rename != "" && d.Rename != field.Name {
			field.SourceName = new(field.Source())
			t.renamed[field.Name] = namer.Rename(d.Rename)
			field.Name = t.renamed[field.Name]
		}
		d.Rename = ""
		if d, converts := conversion(field, d, settings.On(s.InferTypes), rules.Zone != nil); converts {
			converted[field.Name] = d
		}
	}
	return converted
}

// conversion says how a column is to be read again, if the settings ask for more than it is.
func conversion(field *schema.Field, d infer.Declaration, infersTypes, zoneSet bool) (_ infer.Declaration, converts bool) {
	isLocal := field.Type.Kind == schema.Timestamp && !field.Type.UTC
	switch {
	case d.Format != "":
		return d, true
	case d.Type != nil && (*d.Type != field.Type || field.Open || isLocal && zoneSet):
		return d, true
	case d.Type != nil:
		field.Declares = d.Type
	case !infersTypes:
		return infer.Declaration{Type: &schema.Type{}, Unit: d.Unit}, true
	case isLocal && zoneSet:
		return infer.Declaration{Type: &schema.Type{Kind: schema.Timestamp, Nanos: field.Type.Nanos, UTC: true}, Unit: d.Unit}, true
	}
	return d, false
}

// retyped writes some columns out as cells, for the converters that every format uses.
type retyped struct {
	positions []int
	builders  []cells.Builder
	block     cells.Block
	table     *infer.Column
}

func (r *retyped) start(columns schema.Schema, declared map[string]infer.Declaration, sample Rows, rules *infer.Rules) error {
	for i, field := range columns {
		if _, ok := declared[field.Name]; ok {
			r.positions = append(r.positions, i)
			r.block.Columns = append(r.block.Columns, cells.Member{Name: field.Name})
		}
	}
	if r.positions == nil {
		return nil
	}
	r.builders = make([]cells.Builder, len(r.positions))
	r.write(sample)
	r.table = infer.NewTable(&r.block, declared, rules)
	r.update(columns)
	return r.table.Undecidable()
}

// update copies what the converters have decided, and reports whether a column's Arrow field has changed.
func (r *retyped) update(columns schema.Schema) (changed bool) {
	for n, i := range r.positions {
		field := r.table.Members()[n].Field()
		field.SourceName = cmp.Or(columns[i].SourceName, field.SourceName)
		changed = changed || !field.Arrow().Equal(columns[i].Arrow())
		columns[i] = field
	}
	return changed
}

func (r *retyped) write(rows Rows) {
	var scratch []byte
	r.block.Rows = rows.Len
	for n, i := range r.positions {
		a := array.MakeFromData(rows.Columns[i])
		text, b := celltext.Text(a), &r.builders[n]
		write := b.WriteQuoted
		switch a.(type) {
		case *array.Int64, *array.Float64, *array.Decimal128, *array.Boolean:
			write = b.Write
		}
		b.Reset()
		for row := range rows.Len {
			if a.IsValid(row) {
				scratch = text(scratch[:0], row)
				write(scratch)
			}
			b.End()
		}
		r.block.Columns[n].Column = b.Column(cells.Syntax{Quote: '"', Typed: true})
	}
}

func (r *retyped) convert(rows Rows) (Rows, error) {
	if r.table == nil {
		return rows, nil
	}
	r.write(rows)
	r.table.Reset()
	if err := r.table.AppendRows(&r.block); err != nil {
		return Rows{}, err
	}
	for n, data := range r.table.MemberData() {
		rows.Columns[r.positions[n]] = data
	}
	rows.Misfits = append(rows.Misfits, r.table.Misfits...)
	return rows, nil
}

func (r *retyped) notices() []report.Notice {
	if r.table == nil {
		return nil
	}
	return r.table.Notices()
}

// Missing returns the test for the markers of the `missing` setting.
func Missing(rules *infer.Rules) func(text []byte) bool {
	var b cells.Builder
	return func(text []byte) bool {
		b.Reset()
		b.Write(text)
		b.End()
		cell := b.Column(cells.Syntax{})
		trimmed, _, null := rules.Value(&cell, 0)
		return null && len(trimmed) > 0
	}
}
