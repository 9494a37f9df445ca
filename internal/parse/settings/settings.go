// Package settings defines the parser keys. The zero Parser detects everything
// and has every default, and its JSON form identifies the settings of a load.
package settings

import "cmp"

// Parser is one parser definition.
type Parser struct {
	Format     string    `yaml:"format,omitempty" json:"format,omitempty"`
	Encoding   string    `yaml:"encoding,omitempty" json:"encoding,omitempty"`
	Delimiter  Literal   `yaml:"delimiter,omitempty" json:"delimiter,omitempty"`
	Delimiters []Literal `yaml:"delimiters,omitempty" json:"delimiters,omitempty"`
	// Widths cuts lines by position, in place of a delimiter: each is a column's number of characters.
	Widths []int `yaml:"widths,omitempty" json:"widths,omitempty"`
	// Quote, Escape, Comment and Thousands are detected when nil, and absent when "" or "none".
	Quote   *string `yaml:"quote,omitempty" json:"quote,omitempty"`
	Escape  *string `yaml:"escape,omitempty" json:"escape,omitempty"`
	Comment *string `yaml:"comment,omitempty" json:"comment,omitempty"`

	Header Literal `yaml:"header,omitempty" json:"header,omitempty"`
	// HeaderRow and UnitsRow are detected when nil, and absent when 0.
	HeaderRow *int `yaml:"header_row,omitempty" json:"header_row,omitempty"`
	// HeaderRows is how many rows, from HeaderRow on, are joined into the names.
	HeaderRows   int  `yaml:"header_rows,omitempty" json:"header_rows,omitempty"`
	UnitsRow     *int `yaml:"units_row,omitempty" json:"units_row,omitempty"`
	FirstDataRow int  `yaml:"first_data_row,omitempty" json:"first_data_row,omitempty"`
	// Footer false reads totals and closing notes as rows.
	Footer         *bool `yaml:"footer,omitempty" json:"footer,omitempty"`
	SkipEmptyLines *bool `yaml:"skip_empty_lines,omitempty" json:"skip_empty_lines,omitempty"`

	Trim      *bool   `yaml:"trim,omitempty" json:"trim,omitempty"`
	Decimal   string  `yaml:"decimal,omitempty" json:"decimal,omitempty"`
	Thousands *string `yaml:"thousands,omitempty" json:"thousands,omitempty"`
	DateOrder string  `yaml:"date_order,omitempty" json:"date_order,omitempty"`
	// CenturyStart is the first of the hundred years that two digits stand for.
	CenturyStart int       `yaml:"century_start,omitempty" json:"century_start,omitempty"`
	Timezone     string    `yaml:"timezone,omitempty" json:"timezone,omitempty"`
	Missing      Literals  `yaml:"missing,omitempty" json:"missing,omitempty"`
	InferTypes   *bool     `yaml:"infer_types,omitempty" json:"infer_types,omitempty"`
	Columns      []Column  `yaml:"columns,omitempty" json:"columns,omitempty"`
	Readings     *Readings `yaml:"readings,omitempty" json:"readings,omitempty"`

	// Part chooses among a file's sheets, members or stacked tables: by name, by a pattern with *, or by position.
	Part  Literal `yaml:"part,omitempty" json:"part,omitempty"`
	Sheet Literal `yaml:"sheet,omitempty" json:"sheet,omitempty"`
	// RecordsPath is detected when nil. When empty, the document's own objects are the records.
	RecordsPath Literals `yaml:"records_path,omitzero" json:"records_path,omitzero"`
	// Orient says whether a JSON file's one object holds records, or the columns of a table.
	Orient string `yaml:"orient,omitempty" json:"orient,omitempty"`

	// Partitions false makes no columns of the key's folders.
	Partitions *bool `yaml:"partitions,omitempty" json:"partitions,omitempty"`
	// AddColumns is the feed's key of that name.
	AddColumns []AddedColumn `yaml:"-" json:"add_columns,omitempty"`

	OnError string `yaml:"on_error,omitempty" json:"on_error,omitempty"`
	Limits  `yaml:",inline"`
}

// Column declares one column. What it leaves out is inferred.
type Column struct {
	Name   Literal `yaml:"name" json:"name"`
	Rename string  `yaml:"rename,omitempty" json:"rename,omitempty"`
	Type   string  `yaml:"type,omitempty" json:"type,omitempty"`
	Format string  `yaml:"format,omitempty" json:"format,omitempty"`
	Unit   string  `yaml:"unit,omitempty" json:"unit,omitempty"`
	// Required fails a file that lacks the column.
	Required bool `yaml:"required,omitempty" json:"required,omitempty"`
}

// AddedColumn is a column that has one value for a whole file. One of Value and Key is set.
type AddedColumn struct {
	Name  Literal  `yaml:"name" json:"name"`
	Value *Literal `yaml:"value,omitempty" json:"value,omitempty"`
	// Key is a regular expression over the object's key; its first group is the value.
	Key string `yaml:"key,omitempty" json:"key,omitempty"`
}

// Limits bound what one file may cost. Read them through WithDefaults.
type Limits struct {
	MaxRecordBytes int `yaml:"max_record_bytes,omitempty" json:"max_record_bytes,omitempty"`
	MaxColumns     int `yaml:"max_columns,omitempty" json:"max_columns,omitempty"`
	MaxDepth       int `yaml:"max_depth,omitempty" json:"max_depth,omitempty"`
	// MaxExpansion is the most that compressed input may grow, as a ratio.
	MaxExpansion     int      `yaml:"max_expansion,omitempty" json:"max_expansion,omitempty"`
	MaxWorkbookBytes int64    `yaml:"max_workbook_bytes,omitempty" json:"max_workbook_bytes,omitempty"`
	MaxArchiveBytes  int64    `yaml:"max_archive_bytes,omitempty" json:"max_archive_bytes,omitempty"`
	MaxPivotBytes    int64    `yaml:"max_pivot_bytes,omitempty" json:"max_pivot_bytes,omitempty"`
	MaxBrokenRows    *int64   `yaml:"max_broken_rows,omitempty" json:"max_broken_rows,omitempty"`
	MaxBrokenPercent *float64 `yaml:"max_broken_percent,omitempty" json:"max_broken_percent,omitempty"`
}

// WithDefaults fills in the limits that are not set.
func (l Limits) WithDefaults() Limits {
	return Limits{
		MaxRecordBytes:   cmp.Or(l.MaxRecordBytes, 16<<20),
		MaxColumns:       cmp.Or(l.MaxColumns, 20_000),
		MaxDepth:         cmp.Or(l.MaxDepth, 64),
		MaxExpansion:     cmp.Or(l.MaxExpansion, 500),
		MaxWorkbookBytes: cmp.Or(l.MaxWorkbookBytes, 1<<30),
		MaxArchiveBytes:  cmp.Or(l.MaxArchiveBytes, 1<<30),
		MaxPivotBytes:    cmp.Or(l.MaxPivotBytes, 256<<20),
		MaxBrokenRows:    cmp.Or(l.MaxBrokenRows, new(int64(100))),
		MaxBrokenPercent: cmp.Or(l.MaxBrokenPercent, new(5.0)),
	}
}

// On reads a switch that is on by default.
func On(setting *bool) bool { return setting == nil || *setting }

// Mark reads a setting such as Quote that is set: "" when there is no such mark.
func Mark(setting string) string {
	switch setting {
	case "none":
		return ""
	case "dot":
		return "."
	}
	return cmp.Or(namedCharacters[setting], setting)
}

// Literal is a YAML scalar as it was written: -999.0 and NULL stay those words.
type Literal string

// Literals is a list of Literal values. One value stands for a list of one.
type Literals []Literal

// Strings returns the values as text; nil if there are none.
func (l Literals) Strings() (texts []string) {
	for _, literal := range l {
		texts = append(texts, string(literal))
	}
	return texts
}
