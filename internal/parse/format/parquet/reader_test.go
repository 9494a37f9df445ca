package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/array"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema/celltext"
)

func tryOpen[T any](t *testing.T, rows []T, options ...pq.WriterOption) (*Reader, error) {
	t.Helper()
	var file bytes.Buffer
	if err := pq.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	budget, _ := input.NewBudget(nil, 500)
	return Open(io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())), Options{Limits: settings.Limits{}.WithDefaults(), Budget: budget})
}

func open[T any](t *testing.T, rows []T, options ...pq.WriterOption) *Reader {
	t.Helper()
	r, err := tryOpen(t, rows, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

func TestPagesThatWaitOnDisk(t *testing.T) {
	type row struct {
		Plain  int64
		Text   string `parquet:",dict"`
		Number int32  `parquet:",dict"`
		Delta  string `parquet:",delta"`
	}
	rows := make([]row, 20_000)
	for i := range rows {
		rows[i] = row{int64(i), fmt.Sprint(i % 99), int32(i % 13), fmt.Sprint(i)}
	}
	r := open(t, rows, pq.MaxRowsPerRowGroup(6000), pq.PageBufferSize(8000), pq.Compression(&pq.Snappy))
	r.pages.use(pageBytes)
	r.fetched.use(fetchedBytes)
	for len(rows) > 0 {
		batch, err := r.Read(777)
		if err != nil || batch.Rows == 0 {
			t.Fatalf("%d rows are left: %v", len(rows), err)
		}
		for i, want := range rows[:batch.Rows] {
			var got []string
			for _, data := range batch.Columns {
				got = append(got, string(celltext.Text(array.MakeFromData(data))(nil, i)))
			}
			if "{"+strings.Join(got, " ")+"}" != fmt.Sprint(want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		rows = rows[batch.Rows:]
	}
	if !r.OnDisk() || !r.Done() {
		t.Errorf("on disk is %t, and done is %t", r.OnDisk(), r.Done())
	}
}

func TestLongValuesMakeShortBatches(t *testing.T) {
	type row struct {
		Text string `parquet:",dict"`
	}
	rows := make([]row, 100)
	long := strings.Repeat("x", 1<<20)
	for i := range rows {
		rows[i].Text = long
	}
	batch, err := open(t, rows).Read(len(rows))
	if err != nil || batch.Rows == 0 || batch.Rows*len(long) > 2*valueBytes {
		t.Errorf("%d rows, and %v", batch.Rows, err)
	}
}

func TestNullsInAListCountTowardsItsRow(t *testing.T) {
	type row struct {
		Values []*int64 `parquet:",list"`
	}
	_, err := tryOpen(t, []row{{make([]*int64, 5_000_000)}})
	if err == nil || !strings.Contains(err.Error(), "max_record_bytes") {
		t.Errorf("got %v", err)
	}
}

func TestDeclaredSizesAreNotBelieved(t *testing.T) {
	var c codecs
	defer c.close()
	for _, codec := range []format.CompressionCodec{format.Uncompressed, format.Snappy, format.Gzip, format.Brotli, format.Zstd, format.Lz4Raw} {
		if err := c.prepare(codec); err != nil {
			t.Fatal(err)
		}
		if c.prove(codec, []byte("a few bytes"), largestPage) == nil {
			t.Errorf("%s is believed", codec)
		}
	}
	if _, err := decodeThrift([]byte("\x49\xfc\xff\xff\xff\xff\x07\x00"), new(footer)); !errors.Is(err, errThrift) {
		t.Errorf("two billion row groups give %v", err)
	}
}

func TestHalfFloats(t *testing.T) {
	for bits, want := range map[uint16]string{0: "0", 0x8000: "-0", 1: "5.960464477539063e-08", 0xc100: "-2.5", 0x7bff: "65504", 0xfc00: "-Inf", 0x7e00: "NaN"} {
		if got := fmt.Sprint(half(bits)); got != want {
			t.Errorf("%#x is %s, not %s", bits, got, want)
		}
	}
}

func TestValuesAreFoundWithoutStatistics(t *testing.T) {
	type row struct {
		Never, Late *int64
		List        []int64
	}
	rows := make([]row, 3*SampleRows)
	rows[len(rows)-1].Late = new(int64)
	r := open(t, rows, pq.MaxRowsPerRowGroup(SampleRows+9))
	for i, want := range []bool{false, true, false} {
		for _, group := range r.groups {
			group.Columns[i].Meta.Statistics = statistics{}
		}
		if got, err := r.leaves[i].hasValue(r.groups, i); got != want || err != nil {
			t.Errorf("%s gives %t and %v", r.leaves[i].path, got, err)
		}
	}
}
