package iceberg

import (
	"cmp"
	"strings"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/table"
)

const elementName = "element"

// reserved are our own columns, and those that Iceberg and Arrow's readers add to every table.
var reserved = []string{
	table.SourceColumn, table.GenerationColumn, table.RowColumn, schema.Rescued,
	"_file", "_pos", "_deleted", "_spec_id", "_partition", "_row_id", "_last_updated_sequence_number",
	"__filename", "__batch_index", "__fragment_index", "__last_in_fragment",
}

// Iceberg knows a list's elements as NAME.element, and readers in C end a name at a NUL.
var plainName = strings.NewReplacer("\x00", "_", "."+elementName, "_"+elementName).Replace

// named gives columns and their members the names that they have in the table. Engines know each by its dotted
// path, and most ignore case, so one that would clash gets a trailing underscore. Outer and earlier ones come first.
func named(columns schema.Schema) schema.Schema {
	taken := map[string]bool{}
	for _, name := range reserved {
		taken[name] = true
	}
	return nameMembers(columns, "", taken)
}

func nameMembers(members schema.Schema, prefix string, taken map[string]bool) schema.Schema {
	renamed := make(schema.Schema, len(members))
	for i, member := range members {
		name := cmp.Or(plainName(member.Name), "_")
		for taken[strings.ToLower(prefix+name)] {
			name += "_"
		}
		taken[strings.ToLower(prefix+name)] = true
		renamed[i] = member
		renamed[i].Name = name
	}
	for i, member := range renamed {
		renamed[i].Fields = nameInside(member, prefix+member.Name+".", taken)
	}
	return renamed
}

func nameInside(parent schema.Field, prefix string, taken map[string]bool) schema.Schema {
	if parent.Type.Kind != schema.List {
		return nameMembers(parent.Fields, prefix, taken)
	}
	element := parent.Fields[0]
	element.Name = elementName
	element.Fields = nameInside(element, prefix+elementName+".", taken)
	return schema.Schema{element}
}
