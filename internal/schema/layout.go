package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// Layout is how a feed's files are arranged, as the last one to prove it showed. A file is tried that way first.
type Layout struct {
	Table *TableLayout `json:"table,omitempty"`
	JSON  *JSONLayout  `json:"json,omitempty"`
}

// With returns the layout once a file has proved a part of it.
func (l Layout) With(proved Layout) Layout {
	return Layout{Table: cmp.Or(proved.Table, l.Table), JSON: cmp.Or(proved.JSON, l.JSON)}
}

// Equal reports whether two layouts are stored alike, so that one equals itself once it has been read back.
func (l Layout) Equal(other Layout) bool { return bytes.Equal(l.stored(), other.stored()) }

func (l Layout) stored() []byte {
	encoded, _ := json.Marshal(l) // plain values always encode
	return encoded
}

// Memory is what a feed knows before a file is opened. It is zero for a file that has no feed.
type Memory struct {
	Columns Schema
	Layout  Layout
}
