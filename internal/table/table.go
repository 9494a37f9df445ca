// Package table keeps a table equal to a feed. It decides what must change; a Target knows how to store that.
package table

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/feed"
	"arrowfeed/internal/schema"
)

// The columns that come before the feed's. Together they name a row.
const (
	SourceColumn     = "_source"
	GenerationColumn = "_generation"
	RowColumn        = "_row"
)

// Target is one table in some store.
type Target interface {
	// Begin starts a change. It refuses a table that has no State, and leaves that as it is.
	Begin(ctx context.Context) (Change, error)
	Close()
}

// Change is all or nothing. Reshape comes first, then Restate, and then Delete and Append in turns.
type Change interface {
	// State is what was last committed, or the zero State if the table does not exist.
	State() State
	// Reshape creates the table, or brings its rows from State's columns to these, with the values that conform.Record gives.
	// Every old column is among them, in its place and under its name. It is called only when a type or the number of columns differs.
	Reshape(ctx context.Context, columns schema.Schema) error
	// Restate gives rows that are in the table new values. A load comes whole.
	Restate(ctx context.Context, batches Batches) error
	// Delete removes the rows of loads that earlier changes appended, if they are there.
	Delete(ctx context.Context, loads []Load) error
	Append(ctx context.Context, batches Batches) error
	// Commit returns ErrMoved if another change was committed since Begin.
	Commit(ctx context.Context, state State) error
	// Rollback does nothing after Commit.
	Rollback()
}

// ErrMoved means that another sync got there first.
var ErrMoved = errors.New("another sync has changed the table")

// StateFormat is the version of State.
const StateFormat = 1

// State is what a table holds. A Target stores it, as JSON, in the same write as the rows.
type State struct {
	Format   int           `json:"format"`
	Feed     string        `json:"feed"`
	Position feed.Position `json:"position"`
	// SchemaVersion is that of the feed when Columns were worked out.
	SchemaVersion int `json:"schema_version"`
	// Columns leaves out the three before them, and _rescued.
	Columns schema.Schema `json:"columns"`
}

// Exists reports whether a change has ever been committed.
func (s State) Exists() bool { return s.Format != 0 }

// Load names the rows that one load gave.
type Load struct {
	Source     string
	Generation int
}

// Batch is some rows of a load.
type Batch struct {
	Load
	// FirstRow is the number of the first of them, counted from 1 within their file.
	FirstRow int64
	// Rows has the table's columns, and then _rescued. It is valid until the next Batch.
	Rows arrow.Record
}

// Batches yields each load's rows together, in order. An error is the last thing yielded, and must be returned as it is.
type Batches = iter.Seq2[Batch, error]

// Refusal is a failure that waiting does not cure. Its text names the cause and the cure. Any other error is an outage.
type Refusal struct{ error }

// Refuse returns a Refusal.
func Refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

func (r Refusal) Unwrap() error { return r.error }
