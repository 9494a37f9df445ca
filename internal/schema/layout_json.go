package schema

// JSONLayout says where the records of a JSON document are.
type JSONLayout struct {
	// RecordsPath is empty if the document's own objects are the records.
	RecordsPath []string `json:"records_path,omitempty"`
	// KeepsWrapper gives a wrapper's other keys a column. A feed that had columns before it had a layout goes without.
	KeepsWrapper bool `json:"keeps_wrapper,omitempty"`
	// ByColumn says that the document is a data frame, whose rows are made from its columns or named by them.
	ByColumn bool `json:"by_column,omitempty"`
}
