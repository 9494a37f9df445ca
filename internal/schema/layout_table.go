package schema

// TableLayout is the layout of delimited text or of a sheet. It holds nothing
// that varies from file to file, such as a line number or a preamble's text.
type TableLayout struct {
	// Delimiter is empty for a sheet. The other marks are empty for none.
	Delimiter string `json:"delimiter,omitempty"`
	Quote     string `json:"quote,omitempty"`
	Escape    string `json:"escape,omitempty"`
	// Spans are where aligned columns stood in the file that proved the layout. A later file may have its own.
	Spans []ColumnSpan `json:"spans,omitempty"`
	// Comment starts the comments above the data.
	Comment string `json:"comment,omitempty"`
	// Preamble says that lines stand above the table.
	Preamble bool `json:"preamble,omitempty"`
	// Width is the number of fields in a row.
	Width int `json:"width"`

	// Header is false if the rows have no names above them.
	Header bool `json:"header"`
	// Headings are the header's rows and those between it and the data, without the empty cells that end them.
	Headings [][]string `json:"headings,omitempty"`
	// The first NameRows of the headings are joined into names. UnitsRow counts from 1 among them, and is 0 for none.
	NameRows int `json:"name_rows,omitempty"`
	UnitsRow int `json:"units_row,omitempty"`
	// Kinds is how the columns look, by which a table with no header is found: word, number, moment, truth or empty.
	Kinds []string `json:"kinds,omitempty"`
}

// ColumnSpan is the characters of a line that an aligned column takes, counted from 0.
type ColumnSpan struct {
	Start int `json:"start"`
	End   int `json:"end"`
	// Values says that each cell is one number or moment, with no blank in it.
	Values bool `json:"values,omitempty"`
}
