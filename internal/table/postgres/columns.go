package postgres

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/table"
)

// This file gives a feed's columns their names and types. It sends nothing.

const (
	longestName = 63
	// mostAttributes leaves a hundred of PostgreSQL's 1,600 columns to the user.
	mostAttributes = 1500
)

var systemNames = []string{"xmin", "xmax", "cmin", "cmax", "ctid", "tableoid"}

// attribute is a column as PostgreSQL has it, with its type as format_type writes that.
type attribute struct{ name, kind string }

var (
	keyAttributes = []attribute{{table.SourceColumn, "text"}, {table.GenerationColumn, "bigint"}, {table.RowColumn, "bigint"}}
	rescued       = attribute{schema.Rescued, "jsonb"}
)

// attributes lists the columns that a sync writes, in the order that it writes them.
func (r record) attributes() []attribute {
	all := slices.Clone(keyAttributes)
	for i, name := range r.Names {
		if name != "" {
			all = append(all, attribute{name, kindOf(r.Columns[i].Type)})
		}
	}
	return append(all, rescued)
}

// list writes something of each attribute, with commas between.
func list(attributes []attribute, write func(attribute) string) string {
	parts := make([]string, len(attributes))
	for i, a := range attributes {
		parts[i] = write(a)
	}
	return strings.Join(parts, ", ")
}

func (a attribute) quoted() string { return quote(a.name) }

func (a attribute) definition() string {
	if a.name == table.SourceColumn { // bytes are compared much faster, and loads come in their order
		return a.quoted() + ` text collate "C"`
	}
	return a.quoted() + " " + a.kind
}

func kindOf(t schema.Type) string {
	switch t.Kind {
	case schema.Bool:
		return "boolean"
	case schema.Int:
		return "bigint"
	case schema.Float:
		return "double precision"
	case schema.Decimal:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale)
	case schema.Date:
		return "date"
	case schema.Time:
		return "time without time zone"
	case schema.Timestamp:
		if t.UTC {
			return "timestamp with time zone"
		}
		return "timestamp without time zone"
	case schema.List, schema.Struct:
		return "jsonb"
	}
	return "text"
}

func isIdentifier(name string) bool {
	return name != "" && len(name) <= longestName && !strings.ContainsRune(name, 0)
}

// nameNew names columns that join a table which has some attributes. A column that
// can have its own name gets it first, and each other the nearest that is free.
func nameNew(wanted []string, attributes map[string]string) []string {
	taken := map[string]bool{rescued.name: true}
	for _, a := range keyAttributes {
		taken[a.name] = true
	}
	for name := range attributes {
		taken[name] = true
	}
	room := max(mostAttributes-len(taken), 0)
	for _, name := range systemNames {
		taken[name] = true
	}
	names := make([]string, len(wanted))
	wanted = wanted[:min(len(wanted), room)]
	for i, name := range wanted {
		if isIdentifier(name) && !taken[name] {
			names[i], taken[name] = name, true
		}
	}
	for i, name := range wanted {
		for names[i] == "" {
			if near := identifierFor(name); !taken[near] {
				names[i], taken[near] = near, true
			}
			name += "_"
		}
	}
	return names
}

// identifierFor ends a name that has to be cut, or has a NUL, with a checksum of all of it.
func identifierFor(name string) string {
	if isIdentifier(name) {
		return name
	}
	suffix := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(name)))
	start := strings.ReplaceAll(name, "\x00", "")
	start = strings.ToValidUTF8(start[:min(len(start), longestName-len(suffix))], "")
	return start + suffix
}

// commentOn gives a column's unit, and its name in the feed if the table has another.
func commentOn(column schema.Field, name string) string {
	var facts []string
	if name != column.Name {
		facts = append(facts, "name: "+escape(column.Name))
	}
	if unit := column.UnitOrSign(); unit != "" {
		facts = append(facts, "unit: "+escape(unit))
	}
	return strings.Join(facts, "; ")
}
