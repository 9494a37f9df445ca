package ledger

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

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

func recordsAt(path ...string) schema.Layout {
	return schema.Layout{JSON: &schema.JSONLayout{RecordsPath: path}}
}

func TestALayoutIsStoredWhenItChanges(t *testing.T) {
	feed := SchemaVersion{Columns: schema.Schema{depth}, Changes: []string{"added depth"}, Layout: recordsAt()}
	tests := []struct {
		name         string
		proved, want schema.Layout
		changed      bool
	}{
		{"a file that proves none", schema.Layout{}, recordsAt(), false},
		{"the same, as it is before it is stored", recordsAt([]string{}...), recordsAt(), false},
		{"another", recordsAt("data"), recordsAt("data"), true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			next, changed, err := feed.Learn(Shown{Columns: feed.Columns, Layout: tt.proved}, time.Now())
			if err != nil || changed != tt.changed || !next.Layout.Equal(tt.want) || len(next.Changes) > 0 {
				t.Errorf("got %+v, %t, %v", next, changed, err)
			}
		})
	}
	if next, _, _ := feed.reset(); !next.Layout.Equal(schema.Layout{}) {
		t.Errorf("a reset kept the layout %+v", next.Layout)
	}
}

func TestAlternatingLayoutsWriteFewVersions(t *testing.T) {
	const days = 3
	feed := SchemaVersion{Columns: schema.Schema{depth}}
	written := 0
	for minute := range days * 24 * 60 {
		file := Shown{Layout: recordsAt(fmt.Sprint(minute % 2))}
		if next, changed, _ := feed.Learn(file, time.Unix(int64(minute)*60, 0)); changed {
			feed = next
			written++
		}
	}
	if written != days*layoutsPerDay {
		t.Errorf("%d versions were written, want %d", written, days*layoutsPerDay)
	}
}
