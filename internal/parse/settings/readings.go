package settings

// Readings turns the rows of a logger file into points: an instant, an
// instrument and named variables. Columns are named, or counted from 1.
type Readings struct {
	Layout          string     `yaml:"layout,omitempty" json:"layout,omitempty"`
	Timestamp       Timestamp  `yaml:"timestamp,omitempty" json:"timestamp,omitzero"`
	Instrument      Instrument `yaml:"instrument,omitempty" json:"instrument,omitzero"`
	Variables       []Variable `yaml:"variables,omitempty" json:"variables,omitempty"`
	PrefixVariables bool       `yaml:"prefix_variables,omitempty" json:"prefix_variables,omitempty"`
	Emit            string     `yaml:"emit,omitempty" json:"emit,omitempty"`

	NameColumn  Literal  `yaml:"name_column,omitempty" json:"name_column,omitempty"`
	ValueColumn Literal  `yaml:"value_column,omitempty" json:"value_column,omitempty"`
	KeyColumns  Literals `yaml:"key_columns,omitempty" json:"key_columns,omitempty"`
}

// Timestamp says where a row's time is and how it is written.
type Timestamp struct {
	Columns Literals `yaml:"columns,omitempty" json:"columns,omitempty"`
	Join    *string  `yaml:"join,omitempty" json:"join,omitempty"`
	Format  string   `yaml:"format,omitempty" json:"format,omitempty"`
	Order   string   `yaml:"order,omitempty" json:"order,omitempty"`
}

// Instrument says where an instrument's name comes from. At most one field is set.
type Instrument struct {
	Column Literal `yaml:"column,omitempty" json:"column,omitempty"`
	Name   Literal `yaml:"name,omitempty" json:"name,omitempty"`
	// Key is a regular expression over the object's key; its first group is the name.
	Key string `yaml:"key,omitempty" json:"key,omitempty"`
}

// Variable maps a column, or a name of the long layout, to a measurement.
type Variable struct {
	Column Literal `yaml:"column" json:"column"`
	Name   string  `yaml:"name,omitempty" json:"name,omitempty"`
	Type   string  `yaml:"type,omitempty" json:"type,omitempty"`
	Unit   string  `yaml:"unit,omitempty" json:"unit,omitempty"`
}
