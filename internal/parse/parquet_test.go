package parse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"arrowfeed/internal/parse/report"
)

func parquetOf[T any](t testing.TB, rows []T, options ...pq.WriterOption) string {
	t.Helper()
	var file bytes.Buffer
	if err := pq.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// parquetColumn is a file with the one column v, in which nil is null.
func parquetColumn(t testing.TB, node pq.Node, values ...any) string {
	t.Helper()
	var file bytes.Buffer
	w := pq.NewWriter(&file, pq.NewSchema("test", pq.Group{"v": pq.Optional(node)}))
	for _, v := range values {
		row := pq.Row{pq.NullValue().Level(0, 0, 0)}
		if v != nil {
			row[0] = pq.ValueOf(v).Level(0, 1, 0)
		}
		if _, err := w.WriteRows([]pq.Row{row}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestParquetTypes(t *testing.T) {
	const julian1970 = 2440588
	of := func(name, becomes string, node pq.Node, values []any, rows ...string) example {
		return example{name: name, file: parquetColumn(t, node, values...), columns: "v " + becomes, rows: rows}
	}
	rescued := func(text string) string { return `∅|{"line":1,"values":{"v":"` + text + `"}…` }
	check(t, []example{
		of("truths", "bool", pq.Leaf(pq.BooleanType), []any{true, nil, false}, "true", "∅", "false"),
		of("small integers", "int64", pq.Int(8), []any{int32(-128), nil}, "-128", "∅"),
		of("unsigned", "int64", pq.Uint(32), []any{int32(-1)}, "4294967295"),
		of("uint64 that fits", "int64", pq.Uint(64), []any{int64(7)}, "7"),
		of("uint64 past int64", "decimal(20,0)", pq.Uint(64), []any{int64(-1), int64(7)}, "18446744073709551615", "7"),
		of("float32", "float64", pq.Leaf(pq.FloatType), []any{float32(0.1), nil}, "0.10000000149011612", "∅"),
		of("decimal in an integer", "decimal(4,2)", pq.Decimal(2, 4, pq.Int32Type), []any{int32(12345), int32(-110)}, rescued("123.45"), "-1.10"),
		of("decimal in bytes", "decimal(4,1)", pq.Decimal(1, 4, pq.FixedLenByteArrayType(2)), []any{[2]byte{0xff, 0x85}, nil}, "-12.3", "∅"),
		of("decimal too long for a column", "string", pq.Decimal(2, 50, pq.ByteArrayType), []any{[]byte{0xff, 0x85}}, "-1.23"),
		of("date", "date32", pq.Date(), []any{int32(-1)}, "1969-12-31"),
		of("time", "time64[us]", pq.Time(pq.Nanosecond), []any{int64(1), int64(2000)}, rescued("00:00:00.000000001"), "00:00:00.000002"),
		of("instant", "timestamp[us, tz=UTC]", pq.Timestamp(pq.Millisecond), []any{int64(math.MaxInt64), int64(1500)},
			rescued("9223372036854775807 ms"), "1970-01-01T00:00:01.500Z"),
		of("local time", "timestamp[ns]", pq.TimestampAdjusted(pq.Nanosecond, false), []any{int64(1)}, "1970-01-01T00:00:00.000000001"),
		of("INT96 for ever", "timestamp[us]", pq.Leaf(pq.Int96Type), []any{deprecated.Int96{0, 0, julian1970 + 2932896}}, "9999-12-31T00:00:00"),
		of("INT96 with nanoseconds", "timestamp[ns]", pq.Leaf(pq.Int96Type), []any{deprecated.Int96{1, 0, julian1970}}, "1970-01-01T00:00:00.000000001"),
		of("UUID", "string", pq.UUID(), []any{[16]byte{0: 0xab, 15: 1}}, "ab000000-0000-0000-0000-000000000001"),
		of("text stays text", "string", pq.Enum(), []any{"007", "NA", nil}, "007", "NA", "∅"),
		of("half a character each", "string", pq.Leaf(pq.ByteArrayType), []any{"\xc3", "\xa9", "é"}, rescued("c3"), `∅|{"line":2…`, "é"),
	})
}

type order struct {
	ID    int64             `parquet:"id,delta"`
	Shop  string            `parquet:"shop,dict"`
	Note  *string           `parquet:"note,optional"`
	Price float64           `parquet:"price,split"`
	Lines []orderLine       `parquet:"lines,list"`
	Tags  map[string]string `parquet:"tags"`
}

type orderLine struct {
	Sizes []int32 `parquet:"sizes"`
	Gift  *bool   `parquet:"gift,optional"`
}

// orders returns some, and the rows that they must give.
func orders(count int) (all []order, rows []string) {
	for i := range count {
		o := order{ID: int64(i * i), Shop: fmt.Sprint("shop ", i%7), Price: float64(i) + 0.5}
		note, tags := "∅", ""
		if i%3 == 0 {
			note = fmt.Sprint("note ", i)
			o.Note = &note
			o.Tags = map[string]string{"k": "v"}
			tags = `{"key":"k","value":"v"}`
		}
		lines := []string{`{"sizes":[],"gift":true}`, fmt.Sprintf(`{"sizes":[%d,2],"gift":null}`, i)}[:i%3]
		o.Lines = []orderLine{{Gift: new(true)}, {Sizes: []int32{int32(i), 2}}}[:i%3]
		all = append(all, o)
		rows = append(rows, fmt.Sprintf("%d|%s|%s|%d.5|[%s]|[%s]", o.ID, o.Shop, note, i, strings.Join(lines, ","), tags))
	}
	return all, rows
}

func TestParquetPages(t *testing.T) {
	all, rows := orders(2300)
	var examples []example
	for name, options := range map[string][]pq.WriterOption{
		"snappy":               {pq.Compression(&pq.Snappy), pq.DataPageVersion(1)},
		"zstd in small pages":  {pq.Compression(&pq.Zstd), pq.PageBufferSize(300)},
		"gzip in row groups":   {pq.Compression(&pq.Gzip), pq.MaxRowsPerRowGroup(1100)},
		"brotli":               {pq.Compression(&pq.Brotli)},
		"lz4 in early formats": {pq.Compression(&pq.Lz4Raw), pq.DataPageVersion(1), pq.PageBufferSize(300)},
	} {
		examples = append(examples, example{name: name, file: parquetOf(t, all, options...), rows: rows})
	}
	check(t, examples)
}

func TestParquetSettings(t *testing.T) {
	type row struct {
		At    int64   `parquet:"at,timestamp(microsecond:local)"`
		Day   string  `parquet:"day"`
		Level float32 `parquet:"level"`
	}
	file := parquetOf(t, []row{{0, "02/03/2026", 1.5}, {60e6, "x", -99.9}})
	one := parquetColumn(t, pq.Int(32), int32(5), nil)
	check(t, []example{
		{name: "rename and unit", file: one, set: list("columns=[{name: V, rename: depth, unit: m, required: true}]"), columns: "depth int64 (m)", rows: list("5", "∅")},
		{name: "type", file: one, set: list("columns=[{name: v, type: float64}]"), columns: "v float64", rows: list("5.0", "∅")},
		{name: "no types", file: one, set: list("infer_types=false"), columns: "v string", rows: list("5", "∅")},
		{name: "required", file: one, set: list("columns=[{name: w, required: true}]"), fails: `lacks the required column "w"`},
		{name: "format, missing and zone", file: file, set: list(`columns=[{name: day, type: date, format: "%d/%m/%Y"}]`, "missing=[-99.9, x]", "timezone=Asia/Tokyo"),
			rows: list("1969-12-31T15:00:00Z|2026-03-02|1.5", "1969-12-31T15:01:00Z|∅|∅")},
		{name: "on_error", file: parquetColumn(t, pq.String(), "a", "\xff"), set: list("on_error=fail"), fails: "line 2: v is not UTF-8"},
		{name: "max_columns", file: file, set: list("max_columns=2"), fails: "raise `max_columns`"},
		{name: "another format", file: "a,b\n1,2\n", set: list("format=parquet"), fails: "is not Parquet"},
		{name: "text that starts like it", file: "PAR1,PAR2\n1,2\n", rows: list("1|2")},
	})
}

func TestParquetReadingsAreThoseOfText(t *testing.T) {
	type row struct {
		At    int64   `parquet:"at,timestamp(microsecond)"`
		Level float64 `parquet:"level"`
	}
	options := optionsFor(t, "readings={}")
	want := everyWay(t, "at,level\n1970-01-01T00:00:00Z,1.5\n1970-01-01T00:01:00Z,2.5\n", options)
	got := everyWay(t, parquetOf(t, []row{{0, 1.5}, {60e6, 2.5}}), options)
	if len(want.rows) != 2 || !slices.Equal(got.rows, want.rows) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestParquetInFeeds(t *testing.T) {
	ints := func(values ...any) string { return parquetColumn(t, pq.Int(64), values...) }
	checkFeeds(t, []feedExample{
		{example{name: "beside text", columns: "k int64, v float64", rows: list("1|2.5", "∅|3.0")}, list("k,v\n1,2.5\n", ints(int64(3)))},
		{example{name: "nulls fix no type", columns: "v bool", rows: list("∅", "true", "∅")}, list(ints(nil), "v\ntrue\n", ints(nil))},
		{example{name: "no widening that would round", columns: "v int64", rows: list("9007199254740993", "∅|{…")},
			list(ints(int64(1<<53+1)), parquetColumn(t, pq.Leaf(pq.DoubleType), 2.5))},
		{example{name: "decimals grow", columns: "v decimal(21,2)", rows: list("3.00", "1.10")}, list(ints(int64(3)), parquetColumn(t, pq.Decimal(2, 4, pq.Int32Type), int32(110)))},
	})
}

func TestDamagedParquetNeverGivesFewerRows(t *testing.T) {
	all, rows := orders(12)
	file := parquetOf(t, all, pq.MaxRowsPerRowGroup(7), pq.Compression(&pq.Snappy))
	options := optionsFor(t)
	for at := len("PAR1."); at < len(file); at++ {
		changed := []byte(file)
		changed[at] ^= 1 << (at % 8)
		for _, bad := range []string{file[:at], string(changed)} {
			got, _ := load(t, strings.NewReader(bad), options, nil)
			if _, blamed := errors.AsType[*report.Error](got.err); !blamed && len(got.rows) != len(rows) {
				t.Fatalf("damage at byte %d gives %s", at, got)
			}
		}
	}
	changed := strings.Replace(parquetColumn(t, pq.Leaf(pq.ByteArrayType), "a", "middle", "z"), "middle", "muddle", 1)
	check(t, []example{{name: "a changed value", file: changed, fails: "does not match its checksum"}})
}

// farFile counts its reads, and fails from one of them on.
type farFile struct {
	*strings.Reader
	reads, failFrom int
}

var errFar = errors.New("the store is away")

func (f *farFile) ReadAt(p []byte, offset int64) (int, error) {
	f.reads++
	if f.reads >= f.failFrom {
		return 0, errFar
	}
	return f.Reader.ReadAt(p, offset)
}

func TestLargeParquetIsReadByFewRanges(t *testing.T) {
	type row struct{ A, B int64 }
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]row, 400_000)
	for i := range rows {
		rows[i] = row{random.Int64(), random.Int64()}
	}
	file := parquetOf(t, rows, pq.MaxRowsPerRowGroup(20_000))
	read := func(failFrom int) (count int64, err error) {
		far := &farFile{Reader: strings.NewReader(file), failFrom: failFrom}
		r, err := Open(far, Options{At: io.NewSectionReader(far, 0, far.Size())})
		if err != nil {
			return 0, err
		}
		for err == nil {
			_, err = r.Next()
		}
		if far.Len() < len(file)/2 {
			t.Error("the file was streamed too")
		}
		return r.Report().Rows, errors.Join(err, r.Close())
	}
	const reads = 4 // two for the footer, and two of 4 MiB
	if count, err := read(reads + 1); count != int64(len(rows)) || !errors.Is(err, io.EOF) {
		t.Fatalf("%d rows, and %v", count, err)
	}
	for failFrom := 1; failFrom <= reads; failFrom++ {
		if _, err := read(failFrom); !errors.Is(err, errFar) {
			t.Errorf("a failure of read %d gives %v", failFrom, err)
		}
	}
}

func FuzzParquet(f *testing.F) {
	all, _ := orders(9)
	for _, file := range []string{
		parquetOf(f, all),
		parquetOf(f, all, pq.DataPageVersion(1), pq.Compression(&pq.Zstd)),
		parquetColumn(f, pq.Decimal(1, 4, pq.ByteArrayType), []byte{1, 2}, nil),
		parquetColumn(f, pq.Leaf(pq.Int96Type), deprecated.Int96{1, 2, 3}),
	} {
		f.Add([]byte(file))
		f.Add(withoutChecksums(file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		got, _ := load(t, bytes.NewReader(file), Options{Origins: true, SampleOnly: true}, nil)
		if _, blamed := errors.AsType[*report.Error](got.err); got.err != nil && !blamed {
			t.Fatalf("the error does not blame the file: %v", got.err)
		}
	})
}

// withoutChecksums lets changes reach the decoders. It gives each page's checksum a type that it cannot have, so that it is skipped.
func withoutChecksums(file string) []byte {
	const nextInt32, nextInt64 = 0x15, 0x16
	changed := []byte(file)
	for _, at := range regexp.MustCompile(`(?s)\x15[\x00\x04\x06]\x15.{1,2}?\x15.{1,2}?\x15`).FindAllIndex(changed, -1) {
		changed[at[1]-1] += nextInt64 - nextInt32
	}
	return changed
}
