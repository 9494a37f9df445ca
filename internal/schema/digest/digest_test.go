package digest

import (
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/internal/schema"
)

func column(name string, kind schema.Kind, members ...schema.Field) schema.Field {
	return schema.Field{Name: name, Type: schema.Type{Kind: kind}, Fields: members}
}

var (
	ints   = schema.Schema{column("a", schema.Int), column("b", schema.Int)}
	floats = schema.Schema{column("a", schema.Float), column("b", schema.Int)}
	texts  = schema.Schema{column("a", schema.String), column("b", schema.Int)}
	mixed  = schema.Schema{
		column("flag", schema.Bool), column("day", schema.Date),
		column("s", schema.Struct, column("x", schema.Int), column("y", schema.String)),
		column("l", schema.List, column("item", schema.List, column("item", schema.Float))),
	}
)

func batch(t *testing.T, columns schema.Schema, rows string) arrow.Record {
	t.Helper()
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, columns.Arrow(), strings.NewReader("["+rows+"]"))
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func sum(batches ...arrow.Record) Sum {
	var rows Rows
	for _, batch := range batches {
		rows.Add(batch)
	}
	return rows.Sum()
}

func TestWhatTellsRowsApart(t *testing.T) {
	const same, differ, untold = "same", "differ", "untold"
	for _, tt := range []struct {
		name          string
		first, second schema.Schema
		was, is, want string
	}{
		{"other columns that are null", ints, append(mixed, ints[1], ints[0]), `{"a":1,"b":2}`, `{"a":1,"b":2}`, same},
		{"integers that became floats", ints, floats, `{"a":1}`, `{"a":1}`, same},
		{"NaN", floats, floats, `{"a":"NaN"}`, `{"a":"NaN"}`, same},
		{"an integer that no float holds", ints, floats, `{"a":"9007199254740993"}`, `{"a":9007199254740992}`, untold},
		{"integers that became text", ints, texts, `{"a":1}`, `{"a":"1"}`, untold},
		{"swapped rows", ints, ints, `{"a":1},{"a":2}`, `{"a":2},{"a":1}`, differ},
		{"swapped columns", ints, ints, `{"a":1,"b":2}`, `{"a":2,"b":1}`, differ},
		{"null and zero", ints, ints, `{"a":1},{}`, `{"a":1},{"a":0}`, differ},
		{"null and empty text", texts, texts, `{"a":"x"},{}`, `{"a":"x"},{"a":""}`, differ},
		{"a trailing NUL", texts, texts, `{"a":"x"}`, `{"a":"x\u0000"}`, differ},
		{"what is rescued", ints, ints, `{"_rescued":"x"}`, `{"_rescued":"y"}`, differ},
		{"truth", mixed, mixed, `{"flag":true}`, `{"flag":false}`, differ},
		{"dates", mixed, mixed, `{"day":"2026-03-02"}`, `{"day":"2026-03-03"}`, differ},
		{"a null struct and one of nulls", mixed, mixed, `{"s":{"x":1}},{}`, `{"s":{"x":1}},{"s":{}}`, differ},
		{"where lists end", mixed, mixed, `{"l":[[1],[2,3]]}`, `{"l":[[1,2],[3]]}`, differ},
		{"the order in a list", mixed, mixed, `{"l":[[1,2]]}`, `{"l":[[2,1]]}`, differ},
		{"a null at the end of a list", mixed, mixed, `{"l":[[1]]}`, `{"l":[[1,null]]}`, differ},
	} {
		t.Run(tt.name, func(t *testing.T) {
			was, is := sum(batch(t, tt.first, tt.was)), sum(batch(t, tt.second, tt.is))
			got := untold
			if was.Values == is.Values {
				got = same
			} else if was.Contradicts(is) {
				got = differ
			}
			if got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestSumIsTheSameWhereverBatchesEndAndInEveryRelease(t *testing.T) {
	rows := batch(t, mixed, `{"flag":true,"s":{"x":1}},{"day":"2026-03-02","l":[[1.5],null]},{},{"day":"2026-03-04","s":{"y":"z"},"l":[[],[2]]}`)
	want := Sum{Values: "a684665b155c71621b2be50c8e5a6ccd", Types: "99a5c4d48d43fe127d63ed2ed8769a2e"}
	for end := range rows.NumRows() {
		if got := sum(rows.NewSlice(0, end), rows.NewSlice(end, rows.NumRows())); got != want {
			t.Errorf("cut after row %d: got %v, want %v", end, got, want)
		}
	}
}

func TestTypeThatChangesOnTheWayProvesNoDifference(t *testing.T) {
	early := sum(batch(t, ints, `{"a":1}`), batch(t, texts, `{"a":"2"},{"a":"x"}`))
	late := sum(batch(t, ints, `{"a":1},{"a":2}`), batch(t, texts, `{"a":"x"}`))
	if early.Contradicts(late) {
		t.Error("where a batch ends made the rows differ")
	}
}
