package ledger

import (
	"fmt"
	"time"

	"arrowfeed/internal/schema"
)

const changesListed = 50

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
	return SchemaVersion{Columns: columns, Changes: changes, ResetAt: v.ResetAt}, !columns.Equal(v.Columns), nil
}

// reset returns the empty schema that comes next.
func (v SchemaVersion) reset() (next SchemaVersion, changed bool, err error) {
	return SchemaVersion{Changes: []string{"reset"}, ResetAt: v.Number + 1}, len(v.Columns) > 0, nil
}
