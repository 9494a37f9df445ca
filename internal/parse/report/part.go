package report

// Part is a sheet, a member of an archive, or one of the tables stacked in a text.
type Part struct {
	// Name is what the setting `part` knows it by. That of a part within a part is a path.
	Name string `json:"name"`
	Fate Fate   `json:"fate"`
	// Problem is why it cannot be read, if it cannot.
	Problem string `json:"problem,omitempty"`
}

// Fate is what became of a part.
type Fate string

const (
	// Read says that its rows are among the file's.
	Read Fate = "read"
	// Unclaimed is for a table, or what may be one, that is not read although no setting says so.
	Unclaimed Fate = "unclaimed"
	// LeftOut is for a table that `part` or `sheet` does not choose.
	LeftOut Fate = "left out"
	// NoTable is for notes, cover sheets, pictures and the like.
	NoTable Fate = "not a table"
	// Hidden is for a hidden sheet.
	Hidden Fate = "hidden"
)

// PartNames lists the parts that have a fate.
func PartNames(parts []Part, fate Fate) (names []string) {
	for _, part := range parts {
		if part.Fate == fate {
			names = append(names, part.Name)
		}
	}
	return names
}
