package ledger

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"arrowfeed/internal/schema"
)

const changesListed = 50

// layoutsPerDay bounds the versions that a feed writes for its layout alone, since its files may alternate between two.
const layoutsPerDay = 8

// SchemaVersion is one state of a feed's schema. Number 0 is the empty schema that every feed starts with.
type SchemaVersion struct {
	Number  int           `json:"number"`
	Columns schema.Schema `json:"columns"`
	Changes []string      `json:"changes"`
	// Source is the file that caused the changes.
	Source string    `json:"source,omitempty"`
	Time   time.Time `json:"time"`
	// ResetAt is the number of the latest reset, or 0.
	ResetAt int `json:"reset_at,omitempty"`
	// FirstFile is the Load.File that set the first columns.
	FirstFile string `json:"first_file,omitempty"`

	Layout schema.Layout `json:"layout,omitzero"`
	// LayoutTimes says when the layout last changed, earliest first.
	LayoutTimes []time.Time `json:"layout_times,omitempty"`

	// Rules is the version of the rules of inference that wrote the columns; 0 for the first release's.
	Rules int `json:"rules,omitempty"`

	revision uint64
}

const currentRules = 1

// upgraded returns a stored version as today's rules understand it.
func (v SchemaVersion) upgraded() SchemaVersion {
	if v.Rules == 0 {
		v.Columns = schema.FromFirstRelease(v.Columns)
	}
	v.Rules = currentRules
	return v
}

func (v SchemaVersion) size() int {
	encoded, _ := json.Marshal(v) // plain values always encode
	return len(encoded)
}

// Memory is what the parser is told of the feed.
func (v SchemaVersion) Memory() schema.Memory {
	return schema.Memory{Columns: v.Columns, Layout: v.Layout}
}

// SchemaError says that a file's columns cannot join its feed's schema. Trying again does not help.
type SchemaError struct{ Reason string }

func (e *SchemaError) Error() string { return e.Reason }

// Take returns the columns once they have taken a file's. A file that cannot join gives a *SchemaError.
func (v SchemaVersion) Take(file schema.Schema) (next SchemaVersion, changed bool, err error) {
	columns, changes, err := schema.Merge(v.Columns, file)
	if err != nil {
		return v, false, &SchemaError{err.Error()}
	}
	if more := len(changes) - changesListed; more > 0 {
		changes = append(changes[:changesListed], fmt.Sprintf("and %d more", more))
	}
	next = v
	next.Columns = columns
	next.Changes = changes
	return next, !columns.Equal(v.Columns), nil
}

// Shown is what a file has shown of itself.
type Shown struct {
	// File is its Load.File.
	File    string
	Columns schema.Schema
	Layout  schema.Layout
}

// Learn is Take for a file's columns and its layout. The layout makes no line in Changes.
func (v SchemaVersion) Learn(file Shown, now time.Time) (next SchemaVersion, changed bool, err error) {
	next, changed, err = v.Take(file.Columns)
	if len(v.Columns) == 0 {
		next.FirstFile = file.File
	}
	layout := v.Layout.With(file.Layout)
	if err != nil || layout.Equal(v.Layout) {
		return next, changed, err
	}
	if !changed && v.hasRestlessLayout(now) {
		return next, false, nil
	}
	times := append(slices.Clone(v.LayoutTimes), now.UTC())
	next.Layout = layout
	next.LayoutTimes = times[max(len(times)-layoutsPerDay, 0):]
	return next, true, nil
}

func (v SchemaVersion) hasRestlessLayout(now time.Time) bool {
	return len(v.LayoutTimes) >= layoutsPerDay && now.Sub(v.LayoutTimes[0]) < 24*time.Hour
}

// reset returns the empty schema that comes next. It has no layout either.
func (v SchemaVersion) reset() (next SchemaVersion, changed bool, err error) {
	return SchemaVersion{Changes: []string{"reset"}, ResetAt: v.Number + 1}, len(v.Columns) > 0, nil
}
