package schema

// TableLayout is the layout of delimited text or of a sheet.
type TableLayout struct {
	// Header is false if the rows have no names above them.
	Header bool `json:"header"`
}
