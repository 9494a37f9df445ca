package parquetfile_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/parquet-go/parquet-go"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/testbed"
)

var (
	text    = arrow.BinaryTypes.String
	integer = arrow.PrimitiveTypes.Int64
)

func field(name string, t arrow.DataType) arrow.Field {
	about := arrow.NewMetadata([]string{schema.MetaSourceName, schema.MetaUnit}, []string{"The " + name, "m³/s"})
	return arrow.Field{Name: name, Type: t, Nullable: true, Metadata: about}
}

func listOf(t arrow.DataType) arrow.DataType { return arrow.ListOfField(field("item", t)) }

func scalars(t *testing.T) (fields []arrow.Field) {
	for i, name := range []string{
		"string", "bool", "int64", "float64", "date", "time", "timestamp", "timestamp[ns]", "timestamp[us,tz=utc]", "timestamp[ns,tz=utc]",
		"decimal(1,0)", "decimal(9,2)", "decimal(10,10)", "decimal(18,3)", "decimal(19,0)", "decimal(38,9)",
	} {
		parsed, err := schema.ParseType(name)
		testbed.Must(t, err)
		fields = append(fields, field(fmt.Sprint("c", 99-i), parsed.Arrow()))
	}
	return fields
}

// dice makes values, a fifth of them null at every depth.
type dice struct{ *rand.Rand }

func (d dice) append(b array.Builder) {
	if d.IntN(5) == 0 {
		b.AppendNull()
		return
	}
	switch b := b.(type) {
	case *array.StringBuilder:
		b.Append(strings.Repeat(fmt.Sprint("größe\x00", d.Int()), d.IntN(3)))
	case *array.BooleanBuilder:
		b.Append(d.IntN(2) == 0)
	case *array.Int64Builder:
		b.Append([]int64{math.MinInt64, math.MaxInt64, 0, d.Int64()}[d.IntN(4)])
	case *array.Float64Builder:
		b.Append(d.NormFloat64())
	case *array.Date32Builder:
		b.Append(arrow.Date32(d.IntN(100_000) - 50_000))
	case *array.Time64Builder:
		b.Append(arrow.Time64(d.Int64N(86_400e6)))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(d.Int64N(2e16) - 1e16))
	case *array.Decimal128Builder:
		number := decimal128.FromI64(0)
		sign := int64(1 - 2*d.IntN(2))
		for range b.Type().(*arrow.Decimal128Type).Precision {
			number = number.Mul(decimal128.FromI64(10)).Add(decimal128.FromI64(sign * d.Int64N(10)))
		}
		b.Append(number)
	case *array.ListBuilder:
		b.Append(true)
		for range d.IntN(4) {
			d.append(b.ValueBuilder())
		}
	case *array.StructBuilder:
		b.Append(true)
		for i := range b.NumField() {
			d.append(b.FieldBuilder(i))
		}
	}
}

func batchOf(rows int, fields ...arrow.Field) arrow.Record {
	d := dice{rand.New(rand.NewPCG(1, 2))}
	b := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	for range rows {
		for _, column := range b.Fields() {
			d.append(column)
		}
	}
	return b.NewRecord()
}

// write cuts a batch into slices of so many rows.
func write(t *testing.T, format string, batch arrow.Record, rows int64) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := render.NewWriter(format, &file, batch.Schema())
	testbed.Must(t, err)
	for first := int64(0); first < batch.NumRows(); first += rows {
		testbed.Must(t, w.Write(batch.NewSlice(first, min(first+rows, batch.NumRows()))))
	}
	testbed.Must(t, w.Close())
	return file.Bytes()
}

func shapes(t *testing.T) map[string]arrow.Record {
	members := arrow.StructOf(scalars(t)...)
	deep := arrow.StructOf(field("z", listOf(arrow.StructOf(field("b", listOf(listOf(text))), field("a", integer)))), field("y", arrow.StructOf(field("x", text))))
	return map[string]arrow.Record{
		"every type":          batchOf(1500, scalars(t)...),
		"members":             batchOf(200, field("struct", members), field("structs", listOf(members))),
		"deep":                batchOf(1500, field("deep", deep), field("lists", listOf(listOf(listOf(integer)))), field("deeps", listOf(deep))),
		"names like a list's": batchOf(100, field("list", listOf(arrow.StructOf(field("element", text)))), field("array", arrow.StructOf(field("list", listOf(text))))),
		"beyond a dictionary": batchOf(90_000, field("text", text), field("integers", listOf(integer))),
	}
}

func oddFloats(values ...float64) arrow.Record {
	b := array.NewFloat64Builder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	s := arrow.NewSchema([]arrow.Field{field("odd floats", b.Type())}, nil)
	return array.NewRecord(s, []arrow.Array{b.NewArray()}, int64(len(values)))
}

func TestOthersReadWhatArrowHas(t *testing.T) {
	t.Parallel()
	python := testbed.Program(t, "python3")
	if exec.CommandContext(t.Context(), python, "-c", "import duckdb, pyarrow").Run() != nil && os.Getenv("CI") == "" {
		t.Skip("needs the Python packages duckdb and pyarrow")
	}
	var named []arrow.Field
	for _, name := range []string{"a.b", "a", "名前", `"; --`, "two\nlines", "a,b", " ", "schema"} {
		named = append(named, field(name, arrow.StructOf(field("b", integer), field(name, text))))
	}
	cases := shapes(t)
	cases["odd names"] = batchOf(9, named...)
	cases["odd floats"] = oddFloats(math.NaN(), 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.SmallestNonzeroFloat64)
	cases["NaN among ones"] = oddFloats(1, math.NaN(), 1)
	cases["no rows"] = cases["members"].NewSlice(0, 0)
	cases["no columns"] = batchOf(3, schema.Schema{}.Arrow().Fields()...)
	dir := t.TempDir()
	for name, batch := range cases {
		testbed.Must(t, os.WriteFile(filepath.Join(dir, name+".arrow"), write(t, "arrow", batch, batch.NumRows()), 0o600))
		testbed.Must(t, os.WriteFile(filepath.Join(dir, name+".parquet"), write(t, "parquet", batch, batch.NumRows()*3/4+1), 0o600))
	}
	if output, err := exec.CommandContext(t.Context(), python, "testdata/compare.py", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestTheParserReadsWhatArrowHas(t *testing.T) {
	t.Parallel()
	for name, batch := range shapes(t) {
		r, err := parse.Open(bytes.NewReader(write(t, "parquet", batch, 77)), parse.Options{})
		testbed.Must(t, err)
		var got []byte
		for read, err := r.Next(); err != io.EOF; read, err = r.Next() {
			testbed.Must(t, err)
			got = append(got, write(t, "ndjson", read, read.NumRows())...)
		}
		testbed.Must(t, r.Close())
		got = bytes.ReplaceAll(got, []byte(`,"_rescued":null`), nil)
		if want := write(t, "ndjson", batch, batch.NumRows()); !bytes.Equal(got, want) {
			t.Errorf("%s: got\n%.900s\nwant\n%.900s", name, got, want)
		}
	}
}

func TestRowGroupsAreBoundedAndFull(t *testing.T) {
	t.Parallel()
	noise := array.NewStringBuilder(memory.DefaultAllocator)
	source := rand.NewChaCha8([32]byte{})
	for range 40 {
		cell := make([]byte, 1<<20)
		_, _ = source.Read(cell) // it never fails
		noise.BinaryBuilder.Append(cell)
	}
	large := array.NewRecord(arrow.NewSchema([]arrow.Field{field("a", text)}, nil), []arrow.Array{noise.NewArray()}, 40)
	for name, tt := range map[string]struct {
		file []byte
		want []int64
	}{
		"tiny batches": {write(t, "parquet", batchOf(3000, field("a", text)), 1), []int64{3000}},
		"many rows":    {write(t, "parquet", batchOf(1<<20+5, field("a", arrow.FixedWidthTypes.Boolean)), 1<<16), []int64{1 << 20, 5}},
		"many bytes":   {write(t, "parquet", large, 1), []int64{32, 8}},
	} {
		file, err := parquet.OpenFile(bytes.NewReader(tt.file), int64(len(tt.file)))
		testbed.Must(t, err)
		var rows []int64
		for _, group := range file.RowGroups() {
			rows = append(rows, group.NumRows())
		}
		testbed.Equal(t, name, rows, tt.want)
	}
}

func TestWhatParquetCannotHoldIsRefused(t *testing.T) {
	t.Parallel()
	var deep arrow.DataType = text
	for range 128 {
		deep = listOf(deep)
	}
	for want, fields := range map[string][]arrow.Field{
		"levels deep":        {field("a", deep)},
		"more than 65534":    slices.Repeat([]arrow.Field{field("a", text)}, 65535),
		"has no members":     {field("a", arrow.StructOf())},
		"the type large_utf": {field("a", arrow.BinaryTypes.LargeString)},
	} {
		_, err := render.NewWriter("parquet", io.Discard, arrow.NewSchema(fields, nil))
		testbed.Contains(t, fmt.Sprint(err), want, "use --format arrow")
	}
}
