package ledger

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"arrowfeed/internal/schema"
)

var depth = schema.Field{Name: "depth", Unit: "m"}

func TestTake(t *testing.T) {
	feed := SchemaVersion{Number: 4, ResetAt: 3, Columns: schema.Schema{depth}}
	var wide schema.Schema
	for i := range changesListed + 10 {
		wide = append(wide, schema.Field{Name: fmt.Sprint("c", i)})
	}
	tests := []struct {
		name             string
		file             schema.Schema
		changed          bool
		columns, changes int
	}{
		{"known columns change nothing", schema.Schema{depth}, false, 1, 0},
		{"a missing column stays", nil, false, 1, 0},
		{"a new column is added", schema.Schema{{Name: "flow"}}, true, 2, 1},
		{"a long list of changes is cut", wide, true, len(wide) + 1, changesListed + 1},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			next, changed, err := feed.Take(tt.file)
			if err != nil || changed != tt.changed || next.ResetAt != feed.ResetAt {
				t.Fatalf("got %+v, %t, %v", next, changed, err)
			}
			if len(next.Columns) != tt.columns || len(next.Changes) != tt.changes {
				t.Errorf("got %d columns and %d changes, want %d and %d", len(next.Columns), len(next.Changes), tt.columns, tt.changes)
			}
		})
	}
}

func TestAnotherUnitCannotJoin(t *testing.T) {
	_, changed, err := SchemaVersion{Columns: schema.Schema{depth}}.Take(schema.Schema{{Name: "depth", Unit: "ft"}})
	if _, refused := errors.AsType[*SchemaError](err); changed || !refused {
		t.Errorf("got %t, %v", changed, err)
	}
}

func TestResetChangesOnlyASchemaWithColumns(t *testing.T) {
	next, changed, _ := SchemaVersion{Number: 4, Columns: schema.Schema{depth}}.reset()
	if !changed || next.ResetAt != 5 || next.Columns != nil || !slices.Equal(next.Changes, []string{"reset"}) {
		t.Errorf("got %+v, %t", next, changed)
	}
	if _, changed, _ := next.reset(); changed {
		t.Error("an empty schema was reset")
	}
}
